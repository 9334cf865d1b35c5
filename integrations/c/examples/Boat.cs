// Floats a boat on a recipe's sea, and prints the time, the water's height, the keel's height and the pitch.
//
// mono Boat.exe RECIPE

using System;
using Eddyline;

internal static class Boat
{
    private const double Length = 6;
    /// <summary>How deep it lies in still water, in metres.</summary>
    private const double Draft = 0.4;
    private const double Gravity = 9.81;
    /// <summary>How fast the water damps its motion, per second.</summary>
    private const double Damping = 4;
    private const int StepsASecond = 60;
    /// <summary>Buoyancy acts at these places along the hull, which lies along x.</summary>
    private static readonly double[] Stations = { -0.4 * Length, -0.2 * Length, 0, 0.2 * Length, 0.4 * Length };

    private static int Main(string[] words)
    {
        try
        {
            using (Recipe recipe = Recipe.Load(words.Length == 1 ? words[0] : null))
            using (Sea sea = Sea.From(recipe))
            {
                Float(sea);
            }
            return 0;
        }
        catch (EddylineException error)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }

    private static void Float(Sea sea)
    {
        var points = new double[2 * Stations.Length];
        var waters = new Water[Stations.Length];
        double inertia = 0;
        for (int at = 0; at < Stations.Length; at++)
        {
            points[2 * at] = Stations[at];
            inertia += Stations[at] * Stations[at];
        }
        // It is dropped from a metre up.
        double keel = 1, climb = 0, pitch = 0, turn = 0;
        for (int step = 0; step <= 30 * StepsASecond; step++)
        {
            double time = (double)step / StepsASecond;
            sea.Query(time, points, waters);
            if (step % (StepsASecond / 4) == 0)
            {
                Console.WriteLine(FormattableString.Invariant($"{time:F2} {waters[2].Height:F4} {keel:F4} {pitch:F5}"));
            }
            double lift = 0, torque = 0;
            for (int at = 0; at < Stations.Length; at++)
            {
                double sunk = waters[at].Height - (keel + pitch * Stations[at]);
                double sinking = waters[at].VelocityY - (climb + turn * Stations[at]);
                // Archimedes' principle, for upright sides.
                double push = sunk > 0 ? Gravity * sunk / Draft + Damping * sinking : 0;
                lift += push / Stations.Length;
                torque += push * Stations[at] / inertia;
            }
            climb += (lift - Gravity) / StepsASecond;
            turn += torque / StepsASecond;
            keel += climb / StepsASecond;
            pitch += turn / StepsASecond;
        }
    }
}
