/// What a Java record's component can be: a number, a `bool`, or an enum or a struct from [`message!`](crate::message!).
pub trait Field: Sized {
    /// Writes the value as C lays it out, into `size_of::<Self>()` bytes that are zero.
    fn write(&self, out: &mut [u8]);
}

/// A struct that arrives as a Java `MessageType`. [`message!`](crate::message!) implements it.
pub trait Message: Field {
    /// The `MessageType`'s id.
    const ID: i32;
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Field for $number {
            #[inline]
            fn write(&self, out: &mut [u8]) {
                out.copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
numbers!(i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);

impl Field for bool {
    #[inline]
    fn write(&self, out: &mut [u8]) {
        out[0] = u8::from(*self);
    }
}

/// Declares a `#[repr(C)]` struct or enum that matches a Java record or enum. A struct with an id is a [`Message`].
///
/// It is written field by field, so its padding arrives as zeroes and no unsafe code is needed.
///
/// ```
/// awp_feed::message! { pub enum Side { Buy, Sell } }
/// awp_feed::message! { pub struct Quote = 1 { pub bid: i64, pub ask: i64, pub size: i32, pub side: Side } }
/// ```
#[macro_export]
macro_rules! message {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[$inner:meta])* $variant:ident),+ $(,)? }) => {
        $(#[$meta])*
        #[repr(C)]
        $vis enum $name { $($(#[$inner])* $variant),+ }

        impl $crate::Field for $name {
            fn write(&self, out: &mut [u8]) {
                $crate::Field::write(&match self { $(Self::$variant => Self::$variant as i32),+ }, out);
            }
        }
    };
    (
        $(#[$meta:meta])* $vis:vis struct $name:ident $(= $id:literal)?
        { $($(#[$inner:meta])* $field_vis:vis $field:ident: $type:ty),+ $(,)? }
    ) => {
        $(#[$meta])*
        #[repr(C)]
        $vis struct $name { $($(#[$inner])* $field_vis $field: $type),+ }

        impl $crate::Field for $name {
            fn write(&self, out: &mut [u8]) {
                $(
                    let at = ::std::ptr::addr_of!(self.$field) as usize - self as *const Self as usize;
                    $crate::Field::write(&self.$field, &mut out[at..at + ::std::mem::size_of::<$type>()]);
                )+
            }
        }

        $(impl $crate::Message for $name {
            const ID: i32 = $id;
        })?
    };
}
