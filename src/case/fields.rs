//! All that follows from the list of a reply's fields in `reply.rs`.

/// Defines [`Reply`](super::Reply), and with it the keys of a recorded reply, its form in journals,
/// shards and report folders, and the texts in which secrets are hidden.
///
/// A field before the `;` is a key of a recorded reply. It is read as the type after `as`, and its
/// doc comment is its text in the schema. A field after the `;` is set only by a target.
macro_rules! reply {
    (
        $(#[$meta:meta])*
        pub struct Reply {
            $($(#[doc = $about:literal])+ $(#[serde $how:tt])? $key:ident: $type:ty as $read:ty),+;
            $($(#[$field_meta:meta])* $field:ident: $field_type:ty,)*
        }
    ) => {
        $(#[$meta])*
        pub struct Reply {
            $(pub(crate) $key: $type,)+
            $($(#[$field_meta])* pub(crate) $field: $field_type,)*
        }

        crate::setting::section! {
            /// The keys of a reply object, which a case may hold too.
            #[derive(Default)]
            pub(crate) struct ReplyKeys {
                $($(#[doc = $about])+ $key: Option<crate::setting::Nullable<$read>>,)+
            }
        }

        /// `#[serde(with)]` names this, which keeps the stored form out of the public API.
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(remote = "Reply")]
        pub(crate) struct StoredReply {
            $(#[serde(default)] $(#[serde $how])? $key: $type,)+
            $(#[serde(default)] $field: $field_type,)*
        }

        impl ReplyKeys {
            /// Returns `None` if nothing was recorded, or nothing but the tokens that were used.
            fn into_fields(self) -> Option<Reply> {
                let (mut reply, mut given) = (Reply::default(), 0);
                $(if let Some(value) = self.$key.and_then(|value| value.0) {
                    reply.$key = value.into();
                    given += 1;
                })+
                (given > usize::from(reply.usage.is_some())).then_some(reply)
            }
        }

        impl Texts for Reply {
            fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
                $(self.$key.each_text(visit);)+
                $(self.$field.each_text(visit);)*
            }
        }
    };
}

pub(super) use reply;

/// A part of a reply, with the texts in it that came from the target.
pub(crate) trait Texts {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String));
}

impl Texts for bool {
    fn each_text(&mut self, _: &mut dyn FnMut(&mut String)) {}
}

impl Texts for String {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        visit(self);
    }
}

impl Texts for Box<str> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        let mut text = std::mem::take(self).into_string();
        visit(&mut text);
        *self = text.into();
    }
}

impl Texts for std::sync::Arc<str> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        let mut text = self.to_string();
        visit(&mut text);
        *self = text.into();
    }
}

impl<T: Texts> Texts for Option<T> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.iter_mut().for_each(|part| part.each_text(visit));
    }
}

impl<T: Texts> Texts for Box<[T]> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.iter_mut().for_each(|part| part.each_text(visit));
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.iter_mut().for_each(|part| part.each_text(visit));
    }
}
