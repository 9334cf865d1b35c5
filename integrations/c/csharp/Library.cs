using System;
using System.Runtime.InteropServices;
using System.Text;

// Metres, seconds and degrees, in a right-handed world with y up. A 2D point is its x and z, and Unity's z is -z here.
// Calls that only read an object may run on several threads at once. One that changes it must be the only one on it.
namespace Eddyline
{
    /// <summary>How a call went.</summary>
    public enum Status { Ok, BadPointer, BadLength, BadInput, Failed, Internal }

    /// <summary>A call that failed, with the library's message.</summary>
    public sealed class EddylineException : Exception
    {
        internal EddylineException(Status status, string message) : base(message) { Status = status; }

        public Status Status { get; }
    }

    /// <summary>What belongs to no one object.</summary>
    public static class Library
    {
        /// <summary>What a recipe's author should know, from the last thing that this thread read or made.</summary>
        public static string LastNotes => Text(Native.eddyline_last_notes());

        /// <summary>It must be the first call. Without it, there is a thread for each core.</summary>
        public static void SetThreads(int threads) => Check(Native.eddyline_set_threads(Size(threads)));

        internal static void Check(Status status)
        {
            if (status != Status.Ok)
            {
                throw new EddylineException(status, Text(Native.eddyline_last_error()));
            }
        }

        internal static UIntPtr Size(int count) => new UIntPtr(checked((uint)count));

        internal static UIntPtr Length(Array items) => Size(items?.Length ?? 0);

        internal static byte[] Bytes(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        private static string Text(IntPtr start) => Marshal.PtrToStringUTF8(start);
    }

    /// <summary>An object of the library's. Dispose frees it, or else the garbage collector does.</summary>
    public abstract class Handle : SafeHandle
    {
        internal Handle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        internal abstract void Free(IntPtr native);

        protected override bool ReleaseHandle()
        {
            Free(handle);
            return true;
        }
    }
}
