using System;
using System.Runtime.InteropServices;

namespace Eddyline
{
    /// <summary>The functions of eddyline.h.</summary>
    internal static class Native
    {
        private const string Library = "eddyline_c";

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_set_threads(UIntPtr threads);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr eddyline_last_error();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern IntPtr eddyline_last_notes();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_recipe_load(byte[] path, out Recipe made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_recipe_from_bytes(byte[] bytes, UIntPtr len, NativeFile[] files, UIntPtr filesLen, out Recipe made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_recipe_set(Recipe recipe, byte[] key, byte[] value);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void eddyline_recipe_free(IntPtr recipe);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_noise_new(Recipe recipe, out Noise made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_noise_dimensions(Noise noise, out UIntPtr dimensions);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_noise_sample(Noise noise, double time, double[] points, UIntPtr pointsLen, [Out] float[] results, UIntPtr outLen);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void eddyline_noise_free(IntPtr noise);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_flow_new(Recipe recipe, out Flow made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_flow_apply(Flow flow, Recipe recipe);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_flow_dimensions(Flow flow, out UIntPtr dimensions);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_flow_sample(Flow flow, double time, double[] points, UIntPtr pointsLen, [Out] float[] results, UIntPtr outLen);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void eddyline_flow_free(IntPtr flow);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_river_new(Recipe recipe, out River made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_river_clone(River river, out River made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_river_update(River river, double seconds);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_river_time(River river, out double time);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_river_sample(River river, double[] points, UIntPtr pointsLen, [Out] RiverSample[] results, UIntPtr outLen);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_river_apply(River river, Recipe recipe);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_river_dig(River river, double x, double z, double radius, double depth);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void eddyline_river_free(IntPtr river);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_new(Recipe recipe, out Sea made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_clone(Sea sea, double shortest, out Sea made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_level(Sea sea, out double level);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_query(Sea sea, double time, double[] points, UIntPtr pointsLen, [Out] Water[] results, UIntPtr outLen);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_apply(Sea sea, Recipe recipe);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_set_weather(Sea sea, double now, double time, double height, double period, double direction);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_start_wake(Sea sea, double x, double z, double time, double length, out UIntPtr wake);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_extend_wake(Sea sea, UIntPtr wake, double x, double z, double time);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_remove_wake(Sea sea, UIntPtr wake);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_sea_add_splash(Sea sea, double x, double z, double time, double radius, double height);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void eddyline_sea_free(IntPtr sea);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_new(Recipe recipe, out Particles made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_clone(Particles particles, out Particles made);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_update(Particles particles, double seconds);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_time(Particles particles, out double time);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_rows(Particles particles, out UIntPtr rows);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_read(Particles particles, [Out] Particle[] results, UIntPtr outLen);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_emit(Particles particles, UIntPtr emitter, ulong count, double x, double y, double z);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_move_emitter(Particles particles, UIntPtr emitter, double x, double y, double z);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_set_flow(Particles particles, Flow flow);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern Status eddyline_particles_set_sea(Particles particles, Sea sea);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern void eddyline_particles_free(IntPtr particles);
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct NativeFile
    {
        internal IntPtr Name;
        internal IntPtr Bytes;
        internal UIntPtr Length;
    }
}
