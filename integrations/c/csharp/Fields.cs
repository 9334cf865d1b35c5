using System;
using static Eddyline.Library;

namespace Eddyline
{
    /// <summary>A recipe's [noise].</summary>
    public sealed class Noise : Handle
    {
        private Noise() { }

        public static Noise From(Recipe recipe)
        {
            Check(Native.eddyline_noise_new(recipe, out Noise made));
            return made;
        }

        /// <summary>How many numbers a point has.</summary>
        public int Dimensions
        {
            get
            {
                Check(Native.eddyline_noise_dimensions(this, out UIntPtr dimensions));
                return (int)dimensions;
            }
        }

        /// <summary>For each point: the value, and then its gradient.</summary>
        public void Sample(double time, double[] points, float[] results) =>
            Check(Native.eddyline_noise_sample(this, time, points, Length(points), results, Length(results)));

        internal override void Free(IntPtr native) => Native.eddyline_noise_free(native);
    }

    /// <summary>A recipe's [flow].</summary>
    public sealed class Flow : Handle
    {
        private Flow() { }

        public static Flow From(Recipe recipe)
        {
            Check(Native.eddyline_flow_new(recipe, out Flow made));
            return made;
        }

        /// <summary>How many numbers a point has.</summary>
        public int Dimensions
        {
            get
            {
                Check(Native.eddyline_flow_dimensions(this, out UIntPtr dimensions));
                return (int)dimensions;
            }
        }

        /// <summary>The velocity at each point.</summary>
        public void Sample(double time, double[] points, float[] results) =>
            Check(Native.eddyline_flow_sample(this, time, points, Length(points), results, Length(results)));

        /// <summary>Takes the layers and the obstacles that the recipe has now.</summary>
        public void Apply(Recipe recipe) => Check(Native.eddyline_flow_apply(this, recipe));

        internal override void Free(IntPtr native) => Native.eddyline_flow_free(native);
    }
}
