// Each kind of object through the C# bindings, so that a struct or a parameter of the wrong shape shows.

using System;
using System.Collections.Generic;
using System.Text;
using Eddyline;

internal static class Bindings
{
    private static void Near(double found, double wanted)
    {
        if (!(Math.Abs(found - wanted) < 1e-3))
        {
            throw new InvalidOperationException($"found {found}, and wanted {wanted}");
        }
    }

    private static void Main()
    {
        const string Scene = "grid = { size = 8, extent = 8 }\nflow.uniform = [{ velocity = [1.5, -0.5] }]\n" +
            "particles.emitter = [{ point = [1, 6], count = 2, size = 0.25, color = [0.1, 0.2, 0.3, 0.4] }]";
        const string Pool = "grid = { size = 8, extent = 8 }\nriver = { level = 1, settle = 0 }\n" +
            "terrain = { height_map = 'fjörd.r8', size = [2, 2], range = [0, 1] }";
        var files = new Dictionary<string, byte[]> { ["fjörd.r8"] = new byte[] { 51, 51, 51, 51 } };
        double[] points = { 2, 3, 4.5, 4.5 };
        Library.SetThreads(1);
        using (Recipe scene = Recipe.FromBytes(Encoding.UTF8.GetBytes(Scene)))
        using (Recipe pool = Recipe.FromBytes(Encoding.UTF8.GetBytes(Pool), files))
        using (Noise noise = Noise.From(scene))
        using (Flow flow = Flow.From(scene))
        using (Particles particles = Particles.From(scene))
        using (River river = River.From(pool))
        {
            var values = new float[6];
            noise.Sample(0, new[] { 2, 3, 2.01, 3 }, values);
            Near((values[3] - values[0]) / 0.01, values[1]);

            var velocities = new float[2 * flow.Dimensions];
            scene.Set("flow.uniform[0].velocity", "[0, 2]");
            flow.Apply(scene);
            flow.Sample(0, points, velocities);
            Near(velocities[3], 2);

            var rows = new Particle[particles.Rows];
            particles.Update(2);
            particles.Read(rows);
            Near(rows[1].Z, 5);
            Near(rows[1].Size, 0.25);
            Near(rows[1].Opacity, 0.4);

            var samples = new RiverSample[2];
            river.Sample(points, samples);
            Near(samples[1].Depth, 0.8);
            river.Update(0.5);
            Near(river.Time, 0.5);
            try
            {
                river.Sample(points, new RiverSample[3]);
                Near(0, 1);
            }
            catch (EddylineException error) when (error.Status == Status.BadLength && error.Message.Contains("needs 2"))
            {
                Console.WriteLine("the C# bindings passed");
            }
        }
    }
}
