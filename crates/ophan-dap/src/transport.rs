//! Reads an editor's messages on a thread of their own, from a stream or from a socket on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

use crate::wire::Request;

const LONGEST_HEADER: u64 = 1 << 10;
const LONGEST_MESSAGE: usize = 16 << 20;
/// How many messages may wait for the engine's thread.
const QUEUE: usize = 16;
/// An editor that reads nothing for this long is dropped, or it would hold up the game for ever.
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) enum Incoming {
    /// With the way to answer.
    Connected(Box<dyn Write + Send>),
    Request(Request),
    /// Something that is no request, and why.
    Garbled(String),
    Closed,
}

pub(crate) struct Transport {
    pub incoming: Receiver<Incoming>,
    /// The port, and the flag that ends the thread which listens on it.
    listener: Option<(u16, Arc<AtomicBool>)>,
}

impl Transport {
    pub fn over(input: impl Read + Send + 'static, output: impl Write + Send + 'static) -> io::Result<Self> {
        let (sender, incoming) = sync_channel(QUEUE);
        thread::Builder::new().spawn(move || relay(input, output, &sender))?;
        Ok(Self { incoming, listener: None })
    }

    pub fn listen(port: u16) -> io::Result<Self> {
        let (listener, is_over) = (TcpListener::bind((Ipv4Addr::LOCALHOST, port))?, Arc::<AtomicBool>::default());
        let (sender, incoming) = sync_channel(QUEUE);
        let transport = Self { incoming, listener: Some((listener.local_addr()?.port(), is_over.clone())) };
        thread::Builder::new().spawn(move || {
            for stream in listener.incoming().take_while(|_| !is_over.load(Ordering::Acquire)) {
                match stream.and_then(Socket::beside) {
                    Ok((input, output)) => drop(relay(input, output, &sender)),
                    // A lack of file descriptors may last, and should not take a whole core.
                    Err(_) => thread::sleep(Duration::from_millis(100)),
                }
            }
        })?;
        Ok(transport)
    }

    pub fn port(&self) -> Option<u16> {
        self.listener.as_ref().map(|(port, _)| *port)
    }
}

impl Drop for Transport {
    /// Only a connection wakes the thread that waits for one.
    fn drop(&mut self) {
        if let Some((port, is_over)) = &self.listener {
            is_over.store(true, Ordering::Release);
            drop(TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, *port).into(), Duration::from_secs(1)));
        }
    }
}

/// The writing half of a connection. Dropping it closes both.
struct Socket(TcpStream);

impl Socket {
    fn beside(stream: TcpStream) -> io::Result<(TcpStream, Self)> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok((stream.try_clone()?, Self(stream)))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        drop(self.0.shutdown(Shutdown::Both));
    }
}

/// Passes on one editor's messages. `None` if nobody takes them any more.
fn relay(input: impl Read, output: impl Write + Send + 'static, sender: &SyncSender<Incoming>) -> Option<()> {
    let mut input = BufReader::new(input);
    sender.send(Incoming::Connected(Box::new(output))).ok()?;
    loop {
        match read_message(&mut input) {
            Ok(Some(body)) => {
                let garbled = |error| Incoming::Garbled(format!("a message is not a request: {error}"));
                sender.send(serde_json::from_slice(&body).map_or_else(garbled, Incoming::Request)).ok()?;
            }
            Ok(None) => break,
            Err(error) => break sender.send(Incoming::Garbled(error.to_string())).ok()?,
        }
    }
    sender.send(Incoming::Closed).ok()
}

/// `None` at the end of the input. Any header of another protocol is an error, so that a web page which posts to
/// the port has none of its text run.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut header) = (None::<usize>, input.take(LONGEST_HEADER));
    loop {
        let mut line = String::new();
        if header.read_line(&mut line)? == 0 && header.limit() > 0 {
            return Ok(None);
        }
        match line.to_ascii_lowercase().split_once(':') {
            Some(("content-length", digits)) => length = digits.trim().parse().ok(),
            Some(("content-type", _)) => {}
            None if line.trim().is_empty() => break,
            _ => return Err(io::Error::other("a message does not start with `Content-Length`")),
        }
    }
    let length = length.filter(|&length| length <= LONGEST_MESSAGE).ok_or_else(|| {
        io::Error::other(format!("a message needs a `Content-Length` of at most {} MiB", LONGEST_MESSAGE >> 20))
    })?;
    let mut body = vec![0; length];
    input.read_exact(&mut body)?;
    Ok(Some(body))
}
