//! The two shapes that most settings have: a map of keys, and a choice of words.

/// Defines a struct that is read from a map. A field's doc comment is its text in the schema.
///
/// A field is `name: Type`, which is required unless `Type` is an `Option`, or
/// `name: Type = default`. `name as "key" | "other"` gives it other keys than its name.
macro_rules! section {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident {
            $(
                $(#[doc = $about:literal])+
                $field:ident $(as $($key:literal)|+)? : $type:ty $(= $default:expr)?
            ),* $(,)?
        }
    ) => {
        $(#[$meta])*
        $visibility struct $name {
            $($(#[doc = $about])+ pub $field: $type,)*
        }

        impl $crate::setting::Section for $name {
            const KEYS: &'static [$crate::setting::Key] = &[$($crate::setting::Key {
                names: $crate::setting::section!(@names $field $($($key)+)?),
                about: concat!($($about),+),
                schema: <$type as $crate::setting::Setting>::schema,
                required: || $crate::setting::section!(@default $type $(, $default)?).is_none(),
            }),*];

            fn read_keys(node: &$crate::document::Node) -> Result<Self, $crate::error::Problems> {
                let mut problems = $crate::error::Problems::default();
                $(let $field = problems.keep($crate::setting::read_key::<$type>(
                    node,
                    $crate::setting::section!(@names $field $($($key)+)?),
                    || $crate::setting::section!(@default $type $(, $default)?),
                ));)*
                match ($($field,)*) {
                    ($(Some($field),)*) => Ok(Self { $($field),* }),
                    _ => Err(problems),
                }
            }
        }

        impl $crate::setting::Setting for $name {
            fn read(node: &$crate::document::Node) -> Result<Self, $crate::error::Problems> {
                $crate::setting::read_section(node)
            }

            fn schema() -> $crate::setting::Schema {
                $crate::setting::map_schema(&[<Self as $crate::setting::Section>::KEYS])
            }
        }
    };
    (@names $field:ident) => { &[stringify!($field)] };
    (@names $field:ident $($key:literal)+) => { &[$($key),+] };
    (@default $type:ty) => { <$type as $crate::setting::Setting>::absent() };
    (@default $type:ty, $default:expr) => { Some::<$type>($default) };
}

/// Defines an enum that is read from a word, and displayed as it: `Variant = "word"`.
///
/// `Variant = "word" | "other"` accepts other spellings too.
macro_rules! choice {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal $(| $other:literal)*),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        $visibility enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            $visibility fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.word())
            }
        }

        impl $crate::setting::Setting for $name {
            fn read(node: &$crate::document::Node) -> Result<Self, $crate::error::Problems> {
                let position = $crate::setting::read_word(node, &[$(&[$word $(, $other)*]),+])?;
                Ok([$(Self::$variant),+][position])
            }

            fn schema() -> $crate::setting::Schema {
                $crate::setting::schema!({"enum": [$($word $(, $other)*),+]})
            }
        }
    };
}

pub(crate) use {choice, section};
