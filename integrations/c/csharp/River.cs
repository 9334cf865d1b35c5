using System;
using System.Runtime.InteropServices;
using static Eddyline.Library;

namespace Eddyline
{
    /// <summary>A river at one point. Dry ground has its own height, and zeros.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct RiverSample
    {
        public float Height, Depth, VelocityX, VelocityZ, Foam;
    }

    /// <summary>A recipe's [river], running.</summary>
    public sealed class River : Handle
    {
        private River() { }

        /// <summary>Runs it until it has settled. That is time zero.</summary>
        public static River From(Recipe recipe)
        {
            Check(Native.eddyline_river_new(recipe, out River made));
            return made;
        }

        public double Time
        {
            get
            {
                Check(Native.eddyline_river_time(this, out double time));
                return time;
            }
        }

        /// <summary>A copy that goes on exactly as this one does.</summary>
        public River Clone()
        {
            Check(Native.eddyline_river_clone(this, out River made));
            return made;
        }

        public void Update(double seconds) => Check(Native.eddyline_river_update(this, seconds));

        /// <summary>The water now, at each pair of x and z.</summary>
        public void Sample(double[] points, RiverSample[] results) =>
            Check(Native.eddyline_river_sample(this, points, Length(points), results, Length(results)));

        /// <summary>Takes the sources, edges, obstacles and terrain that the recipe has now.</summary>
        public void Apply(Recipe recipe) => Check(Native.eddyline_river_apply(this, recipe));

        /// <summary>Lowers the ground inside a circle. A negative depth builds a dam.</summary>
        public void Dig(double x, double z, double radius, double depth) =>
            Check(Native.eddyline_river_dig(this, x, z, radius, depth));

        internal override void Free(IntPtr native) => Native.eddyline_river_free(native);
    }
}
