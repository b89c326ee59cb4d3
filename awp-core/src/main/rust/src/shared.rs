//! The mapping and the locks. All the crate's unsafe code is here.

use std::fs::File;
use std::os::raw::{c_int, c_short, c_void};
use std::os::unix::io::AsRawFd;
use std::sync::atomic::AtomicU64;
use std::{io, ptr, slice};

const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;
const F_OFD_GETLK: c_int = 36;
const F_OFD_SETLK: c_int = 37;
const F_RDLCK: c_short = 0;
const F_WRLCK: c_short = 1;
const F_UNLCK: c_short = 2;

#[repr(C)]
#[derive(Default)]
struct Flock {
    kind: c_short,
    whence: c_short,
    start: i64,
    length: i64,
    pid: c_int,
}

extern "C" {
    fn mmap(at: *mut c_void, len: usize, prot: c_int, flags: c_int, fd: c_int, off: i64) -> *mut c_void;
    fn munmap(at: *mut c_void, len: usize) -> c_int;
    fn posix_fallocate(fd: c_int, off: i64, len: i64) -> c_int;
    fn fcntl(fd: c_int, command: c_int, ...) -> c_int;
}

fn lock_command(file: &File, command: c_int, kind: c_short) -> io::Result<c_short> {
    let mut lock = Flock { kind, ..Flock::default() };
    // SAFETY: both commands take a pointer to a `struct flock`, and keep nothing.
    match unsafe { fcntl(file.as_raw_fd(), command, ptr::addr_of_mut!(lock)) } {
        0 => Ok(lock.kind),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Locks a file until it is closed.
pub fn lock(file: &File) -> io::Result<()> {
    lock_command(file, F_OFD_SETLK, F_WRLCK).map(drop)
}

pub fn is_locked(file: &File) -> io::Result<bool> {
    Ok(lock_command(file, F_OFD_GETLK, F_RDLCK)? != F_UNLCK)
}

/// A mapped file. The pool writes only to words that are reached through [`Mapping::word`].
#[derive(Debug)]
pub struct Mapping {
    start: *mut u8,
    size: usize,
}

// SAFETY: the memory belongs to no thread.
unsafe impl Send for Mapping {}

impl Mapping {
    /// Gives a new file its blocks, so that a full file system cannot fault a later store, and maps it.
    pub fn create(file: &File, size: usize) -> io::Result<Self> {
        // SAFETY: it takes no pointer.
        let code = unsafe { posix_fallocate(file.as_raw_fd(), 0, size as i64) };
        if code != 0 {
            return Err(io::Error::from_raw_os_error(code));
        }
        // SAFETY: the kernel picks an address that is not in use.
        let start = unsafe { mmap(ptr::null_mut(), size, PROT_READ_WRITE, MAP_SHARED, file.as_raw_fd(), 0) };
        if start as isize == -1 {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { start: start.cast(), size })
    }

    #[inline]
    fn at(&self, offset: usize, length: usize) -> *mut u8 {
        assert!(offset <= self.size && length <= self.size - offset);
        self.start.wrapping_add(offset)
    }

    #[inline]
    pub fn word(&self, offset: usize) -> &AtomicU64 {
        // SAFETY: it is in bounds and aligned, and lives as long as the mapping.
        unsafe { &*self.at(offset & !7, 8).cast() }
    }

    #[inline]
    pub fn bytes(&self, offset: usize, length: usize) -> &[u8] {
        // SAFETY: it is in bounds, and the pool does not write there.
        unsafe { slice::from_raw_parts(self.at(offset, length), length) }
    }

    #[inline]
    pub fn bytes_mut(&mut self, offset: usize, length: usize) -> &mut [u8] {
        // SAFETY: it is in bounds, and the pool does not use those bytes until they are published.
        unsafe { slice::from_raw_parts_mut(self.at(offset, length), length) }
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: no borrow of the memory outlives `self`.
        unsafe { munmap(self.start.cast(), self.size) };
    }
}
