//! `file`, inside the granted folder.

use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;
use std::rc::Rc;

use cap_std::fs::OpenOptions;
use ophan_runtime::Charge;

use super::Result;
use super::folder::{FUEL_PER_REQUEST, Folder, status};
use super::string::spend;
use crate::{Binder, Call, HostType, ScriptString};

const BUFFER_BYTES: usize = 8 << 10;

struct File {
    folder: Rc<Folder>,
    open: Option<Open>,
    is_big_endian: bool,
}

struct Open {
    /// A file is open for reading or for writing, so writes can go past the buffer.
    stream: BufReader<cap_std::fs::File>,
    /// As in C, this is set only once a read has wanted more than there was.
    is_at_end: bool,
    _charge: Charge,
}

impl HostType for File {}

impl File {
    fn open(&mut self, call: &Call, path: &str, mode: &[u8]) -> Result<i32> {
        self.open = None;
        let mut options = OpenOptions::new();
        match mode {
            b"r" => options.read(true),
            b"w" => options.write(true).create(true).truncate(true),
            b"a" => options.append(true).create(true),
            _ => return Ok(-1),
        };
        let (dir, path) = (&self.folder.dir, self.folder.locate(call, Path::new("."), path)?);
        // Opening a pipe or a device could wait for ever.
        if dir.metadata(&path).is_ok_and(|file| !file.is_file()) {
            return Ok(-1);
        }
        let mut charge = call.charge();
        charge.set(BUFFER_BYTES)?;
        let Ok(file) = dir.open_with(path, &options) else { return Ok(-1) };
        self.open =
            Some(Open { stream: BufReader::with_capacity(BUFFER_BYTES, file), is_at_end: false, _charge: charge });
        Ok(if mode == b"a" { self.seek(SeekFrom::End(0)) } else { 0 })
    }

    /// At most `wanted` bytes, and none after the byte `last`.
    fn read(&mut self, call: &Call, mut wanted: usize, last: Option<u8>) -> Result<ScriptString> {
        let mut text = ScriptString::default();
        let Some(open) = &mut self.open else { return Ok(text) };
        while wanted > 0 {
            let Ok(buffer) = open.stream.fill_buf() else { break };
            let buffer = &buffer[..buffer.len().min(wanted)];
            let end = last.and_then(|last| memchr::memchr(last, buffer));
            let length = end.map_or(buffer.len(), |end| end + 1);
            spend(call, length)?;
            text.append(call.runtime(), &buffer[..length])?;
            open.stream.consume(length);
            open.is_at_end |= length == 0;
            wanted = if end.is_some() || length == 0 { 0 } else { wanted - length };
        }
        Ok(text)
    }

    fn read_unsigned(&mut self, call: &Call, size: u32) -> Result<u64> {
        let size = size.min(8) as usize;
        let bytes = self.read(call, size, None)?;
        let add = |sum: u64, &byte: &u8| sum << 8 | u64::from(byte);
        Ok(match self.is_big_endian {
            _ if bytes.len() < size => 0,
            true => bytes.iter().fold(0, add),
            false => bytes.iter().rfold(0, add),
        })
    }

    fn read_signed(&mut self, call: &Call, size: u32) -> Result<i64> {
        let unused = 64 - 8 * size.clamp(1, 8);
        Ok((self.read_unsigned(call, size)? << unused) as i64 >> unused)
    }

    fn write(&mut self, call: &Call, bytes: &[u8]) -> Result<i32> {
        call.spend(FUEL_PER_REQUEST)?;
        spend(call, bytes.len())?;
        let written = self.open.as_mut().and_then(|open| open.stream.get_mut().write_all(bytes).ok());
        Ok(written.map_or(-1, |()| bytes.len() as i32))
    }

    fn write_unsigned(&mut self, call: &Call, value: u64, size: u32) -> Result<i32> {
        let bytes = &mut value.to_le_bytes()[..size.min(8) as usize];
        if self.is_big_endian {
            bytes.reverse();
        }
        self.write(call, bytes)
    }

    fn seek(&mut self, to: SeekFrom) -> i32 {
        self.open.as_mut().map_or(-1, |open| {
            open.is_at_end = false;
            status(open.stream.seek(to))
        })
    }

    /// A size or a position, as an `int`.
    fn measure(&self, measure: impl FnOnce(&BufReader<cap_std::fs::File>) -> io::Result<u64>) -> i32 {
        self.open.as_ref().and_then(|open| measure(&open.stream).ok()?.try_into().ok()).unwrap_or(-1)
    }
}

pub fn bind(b: &mut Binder, folder: Rc<Folder>) {
    type F = File;
    let mut t = b.reference_type::<F>("file");
    t.doc("Only where the host grants a folder, in which paths start and stay. An `int` result is -1 on failure.");
    t.constructor(move || F { folder: folder.clone(), open: None, is_big_endian: false });
    t.field("mostSignificantByteFirst", |f| &mut f.is_big_endian);
    t.method("open", F::open)
        .params(["filename", "mode"])
        .doc("The mode is `r` to read, `w` to write, or `a` to append.");
    t.method("close", |f: &mut F| f.open.take().map_or(-1, |_| 0));
    t.method("getSize", |f: &F| f.measure(|stream| Ok(stream.get_ref().metadata()?.len())));
    t.method("isEndOfFile", |f: &F| f.open.as_ref().is_none_or(|open| open.is_at_end))
        .doc("Whether a read has run into the end.");
    t.method("readString", |f: &mut F, call: &Call, length: u32| f.read(call, length as usize, None))
        .params(["length"]);
    t.method("readLine", |f: &mut F, call: &Call| f.read(call, usize::MAX, Some(b'\n'))).doc("With its line break.");
    t.method("readInt", F::read_signed).params(["bytes"]);
    t.method("readUInt", F::read_unsigned).params(["bytes"]);
    t.method("readFloat", |f: &mut F, call: &Call| f.read_unsigned(call, 4).map(|bits| f32::from_bits(bits as u32)));
    t.method("readDouble", |f: &mut F, call: &Call| f.read_unsigned(call, 8).map(f64::from_bits));
    t.method("writeString", F::write).params(["str"]).doc("Like each `write`, it gives the number of bytes written.");
    t.method("writeInt", |f: &mut F, call: &Call, value: i64, size: u32| f.write_unsigned(call, value as u64, size))
        .params(["value", "bytes"]);
    t.method("writeUInt", F::write_unsigned).params(["value", "bytes"]);
    t.method("writeFloat", |f: &mut F, call: &Call, value: f32| f.write_unsigned(call, value.to_bits().into(), 4))
        .params(["value"]);
    t.method("writeDouble", |f: &mut F, call: &Call, value: f64| f.write_unsigned(call, value.to_bits(), 8))
        .params(["value"]);
    t.method("getPos", |f: &F| {
        f.measure(|stream| Ok(stream.get_ref().stream_position()? - stream.buffer().len() as u64))
    });
    t.method("setPos", |f: &mut F, at: i32| u64::try_from(at).map_or(-1, |at| f.seek(SeekFrom::Start(at))))
        .params(["pos"]);
    t.method("movePos", |f: &mut F, by: i32| f.seek(SeekFrom::Current(by.into()))).params(["delta"]);
}
