using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using static Eddyline.Library;

namespace Eddyline
{
    /// <summary>A scene, from which the other objects are made.</summary>
    public sealed class Recipe : Handle
    {
        private Recipe() { }

        /// <summary>Reads a TOML recipe and the files that it names.</summary>
        public static Recipe Load(string path)
        {
            Check(Native.eddyline_recipe_load(Bytes(path), out Recipe made));
            return made;
        }

        /// <summary>Reads a recipe from bytes. The files are those that it names, by those names.</summary>
        public static Recipe FromBytes(byte[] toml, IDictionary<string, byte[]> files = null)
        {
            var pinned = new List<GCHandle>();
            Func<byte[], IntPtr> pin = bytes =>
            {
                pinned.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
                return pinned.Last().AddrOfPinnedObject();
            };
            try
            {
                NativeFile[] native = files?
                    .Select(file => new NativeFile { Name = pin(Bytes(file.Key)), Bytes = pin(file.Value), Length = Length(file.Value) })
                    .ToArray();
                Check(Native.eddyline_recipe_from_bytes(toml, Length(toml), native, Length(native), out Recipe made));
                return made;
            }
            finally
            {
                pinned.ForEach(bytes => bytes.Free());
            }
        }

        /// <summary>Sets any key to a value in TOML. Objects take the change through their Apply.</summary>
        public void Set(string key, string value) => Check(Native.eddyline_recipe_set(this, Bytes(key), Bytes(value)));

        internal override void Free(IntPtr native) => Native.eddyline_recipe_free(native);
    }
}
