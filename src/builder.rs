//! The `with_` methods of specs, so that one can be written as a single expression.

/// Gives each listed field a method that takes the spec and gives it back changed. `set` replaces
/// the field, `some` fills an option, and `push` adds to a list.
macro_rules! builders {
    ($spec:ty { $($method:ident: $verb:ident $field:ident($kind:ty),)+ }) => {
        impl $spec {
            $(
                #[doc = $crate::builder::builders!(@doc $verb $field)]
                #[must_use]
                pub fn $method(mut self, $field: $kind) -> Self {
                    $crate::builder::builders!(@$verb self.$field, $field.into());
                    self
                }
            )+
        }
    };
    (@doc push $field:ident) => { concat!("Adds one to `", stringify!($field), "`.") };
    (@doc $verb:ident $field:ident) => { concat!("Sets `", stringify!($field), "`.") };
    (@set $place:expr, $value:expr) => { $place = $value };
    (@some $place:expr, $value:expr) => { $place = Some($value) };
    (@push $place:expr, $value:expr) => { $place.push($value) };
}
pub(crate) use builders;
