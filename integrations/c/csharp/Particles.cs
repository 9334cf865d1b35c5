using System;
using System.Runtime.InteropServices;
using static Eddyline.Library;

namespace Eddyline
{
    public enum ParticleState : uint { Empty, Rising, Falling, Grounded, Floating }

    /// <summary>One row of particles. Its colour is in sRGB.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Particle
    {
        public float X, Y, Z, Size, VelocityX, VelocityY, VelocityZ;
        public ParticleState State;
        public float Red, Green, Blue, Opacity;
    }

    /// <summary>A recipe's [particles].</summary>
    public sealed class Particles : Handle
    {
        private Particles() { }

        public static Particles From(Recipe recipe)
        {
            Check(Native.eddyline_particles_new(recipe, out Particles made));
            return made;
        }

        public double Time
        {
            get
            {
                Check(Native.eddyline_particles_time(this, out double time));
                return time;
            }
        }

        /// <summary>How long the array for Read must be.</summary>
        public int Rows
        {
            get
            {
                Check(Native.eddyline_particles_rows(this, out UIntPtr rows));
                return (int)rows;
            }
        }

        /// <summary>A copy that goes on exactly as these do.</summary>
        public Particles Clone()
        {
            Check(Native.eddyline_particles_clone(this, out Particles made));
            return made;
        }

        public void Update(double seconds) => Check(Native.eddyline_particles_update(this, seconds));

        public void Read(Particle[] results) => Check(Native.eddyline_particles_read(this, results, Length(results)));

        /// <summary>The emitter with this index must have a capacity.</summary>
        public void Emit(int emitter, ulong count, double x, double y, double z) =>
            Check(Native.eddyline_particles_emit(this, Size(emitter), count, x, y, z));

        public void MoveEmitter(int emitter, double x, double y, double z) =>
            Check(Native.eddyline_particles_move_emitter(this, Size(emitter), x, y, z));

        public void SetFlow(Flow flow) => Check(Native.eddyline_particles_set_flow(this, flow));

        public void SetSea(Sea sea) => Check(Native.eddyline_particles_set_sea(this, sea));

        internal override void Free(IntPtr native) => Native.eddyline_particles_free(native);
    }
}
