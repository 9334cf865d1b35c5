//! Structs that shaders read.

/// A Rust struct's name, size and field offsets, to hold against naga's.
#[cfg(test)]
pub(crate) struct Layout {
    pub name: &'static str,
    pub size: usize,
    pub fields: Vec<(&'static str, usize)>,
}

/// Declares the twin of the WGSL struct of the same name. A `vec3` is four numbers here, and
/// fields whose names start with `_` are padding.
macro_rules! shader_struct {
    ($(#[$meta:meta])* $name:ident { $($field:ident: $kind:ty),+ $(,)? }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        pub(crate) struct $name {
            $(pub $field: $kind),+
        }

        #[cfg(test)]
        #[allow(dead_code, reason = "an exported struct is checked by running it")]
        impl $name {
            pub(crate) fn layout() -> $crate::gpu::Layout {
                let fields = vec![$((stringify!($field), std::mem::offset_of!(Self, $field))),+];
                $crate::gpu::Layout { name: stringify!($name), size: size_of::<Self>(), fields }
            }
        }
    };
}

pub(crate) use shader_struct;
