using System;
using System.Runtime.InteropServices;
using static Eddyline.Library;

namespace Eddyline
{
    /// <summary>The sea's surface straight above a point. Its height is from the sea's Level.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Water
    {
        public float Height, NormalX, NormalY, NormalZ, VelocityX, VelocityY, VelocityZ, Residual, Folded, Breaking;
    }

    /// <summary>A recipe's [ocean]. Ask it about any time, in any order.</summary>
    public sealed class Sea : Handle
    {
        private Sea() { }

        public static Sea From(Recipe recipe)
        {
            Check(Native.eddyline_sea_new(recipe, out Sea made));
            return made;
        }

        /// <summary>The still water's height.</summary>
        public double Level
        {
            get
            {
                Check(Native.eddyline_sea_level(this, out double level));
                return level;
            }
        }

        /// <summary>A copy without the waves that are shorter than this: what a big hull feels.</summary>
        public Sea Clone(double shortest = 0)
        {
            Check(Native.eddyline_sea_clone(this, shortest, out Sea made));
            return made;
        }

        /// <summary>The surface above each pair of x and z.</summary>
        public void Query(double time, double[] points, Water[] results) =>
            Check(Native.eddyline_sea_query(this, time, points, Length(points), results, Length(results)));

        /// <summary>Takes the layers that the recipe has now.</summary>
        public void Apply(Recipe recipe) => Check(Native.eddyline_sea_apply(this, recipe));

        /// <summary>Turns the spectrum smoothly, from now, into this one by that time.</summary>
        public void SetWeather(double now, double time, double height, double period, double direction) =>
            Check(Native.eddyline_sea_set_weather(this, now, time, height, period, direction));

        /// <summary>Puts a hull at a place and a time, and gives the index of its wake.</summary>
        public int StartWake(double x, double z, double time, double length)
        {
            Check(Native.eddyline_sea_start_wake(this, x, z, time, length, out UIntPtr wake));
            return (int)wake;
        }

        public void ExtendWake(int wake, double x, double z, double time) =>
            Check(Native.eddyline_sea_extend_wake(this, Size(wake), x, z, time));

        public void RemoveWake(int wake) => Check(Native.eddyline_sea_remove_wake(this, Size(wake)));

        public void AddSplash(double x, double z, double time, double radius, double height) =>
            Check(Native.eddyline_sea_add_splash(this, x, z, time, radius, height));

        internal override void Free(IntPtr native) => Native.eddyline_sea_free(native);
    }
}
