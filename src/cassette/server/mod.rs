//! The server on loopback that stands in for a suite's services.

mod answer;
mod wire;

use std::collections::HashMap;
use std::io::{self, BufReader};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::shared::Cassette;
use crate::threads::locked;

/// The open connections by their number, or `None` once the server has ended.
type Connections = Mutex<Option<HashMap<usize, Arc<TcpStream>>>>;

/// Dropping it closes its port and its connections.
pub(super) struct Server {
    address: SocketAddr,
    connections: Arc<Connections>,
    acceptor: Option<JoinHandle<()>>,
}

pub(super) fn listen() -> io::Result<(TcpListener, SocketAddr)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?;
    Ok((listener, address))
}

impl Server {
    pub fn start(listener: TcpListener, cassette: Arc<Cassette>) -> io::Result<Self> {
        let address = listener.local_addr()?;
        let connections = Arc::new(Mutex::new(Some(HashMap::new())));
        let open = Arc::clone(&connections);
        let acceptor = spawn(move || accept(&listener, &cassette, &open))?;
        Ok(Self { address, connections, acceptor: Some(acceptor) })
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("evalgate-cassette".into()).spawn(work)
}

fn accept(listener: &TcpListener, cassette: &Arc<Cassette>, connections: &Arc<Connections>) {
    for (number, stream) in listener.incoming().enumerate() {
        let mut open = locked(connections);
        let Some(streams) = open.as_mut() else { return };
        let Ok(stream) = stream.map(Arc::new) else {
            // The process may be out of file handles until a connection ends.
            drop(open);
            thread::sleep(Duration::from_millis(10));
            continue;
        };
        streams.insert(number, Arc::clone(&stream));
        let (cassette, connections) = (Arc::clone(cassette), Arc::clone(connections));
        let serving = spawn(move || {
            // A client that hangs up reports that itself.
            _ = serve(&stream, &cassette);
            locked(&connections).as_mut().map(|streams| streams.remove(&number));
        });
        if serving.is_err() {
            streams.remove(&number);
        }
    }
}

fn serve(stream: &TcpStream, cassette: &Cassette) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    while answer::next_request(&mut reader, cassette)? {}
    // Closing with a body unread would reset the connection before the client has read why.
    stream.shutdown(Shutdown::Write)?;
    stream.set_read_timeout(Some(Duration::from_secs(1)))?;
    io::copy(&mut reader, &mut io::sink()).map(drop)
}

impl Drop for Server {
    fn drop(&mut self) {
        let streams = locked(&self.connections).take().unwrap_or_default();
        streams.values().for_each(|stream| _ = stream.shutdown(Shutdown::Both));
        // Only a connection wakes the thread that accepts them.
        if TcpStream::connect(self.address).is_ok() {
            self.acceptor.take().map(JoinHandle::join);
        }
    }
}
