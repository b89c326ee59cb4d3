use std::{fmt, io};

/// Why a feed could not do what was asked.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The ring has no room now. Only the `try_` methods return it.
    Full,
    /// No pool has the directory. The feed stays usable, and the next pool goes on with it.
    PoolGone,
    /// The pool has closed this feed for good, and its event says why.
    Refused,
    /// A payload or a label is too long, or there is no room for more labels.
    TooBig,
    /// An argument is wrong.
    Invalid(&'static str),
    /// A system call has failed.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full => out.write_str("the feed's ring is full"),
            Self::PoolGone => out.write_str("no pool has the feed's directory"),
            Self::Refused => out.write_str("the pool has closed this feed"),
            Self::TooBig => out.write_str("the payload or the labels do not fit"),
            Self::Invalid(why) => out.write_str(why),
            Self::Io(cause) => cause.fmt(out),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}
