//! A cassette for the length of one run.

use std::collections::HashSet;
use std::fs::File;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::files::Folder;
use super::player::Player;
use super::server::{self, Server};
use super::services::Service;
use super::shared::Cassette;
use super::shelf::Shelf;
use super::{Account, Misses, Mode, Places, Settings};
use crate::client::{CallLimits, Secrets};
use crate::error::{Place, Problem, Problems, listed};
use crate::threads::locked;

/// Dropping it ends the server, and lets another run record.
pub(crate) struct Session {
    pub cassette: Arc<Cassette>,
    /// The pass in the mode that was asked for. A replay of what it recorded may follow.
    first: Arc<Player>,
    place: Place,
    _server: Option<Server>,
    _lock: Option<File>,
}

impl Session {
    pub fn start(
        settings: &Settings,
        places: Places,
        mode: Mode,
        secrets: Secrets,
        limits: CallLimits,
    ) -> Result<Self, Problems> {
        let service = |settings| Service::new(settings, mode.sends().then(|| limits.clone()));
        let services = settings.services.iter().map(service).collect::<Result<Vec<_>, _>>()?;
        let of_shards = places.shards.iter().map(|folder| Folder(folder.clone()).load());
        let of_shards = of_shards.collect::<Result<_, _>>()?;
        let lock = places.out.clone().map(|out| Folder(out).lock()).transpose()?;
        let shelf = Arc::new(Shelf::new(places, &settings.ignore));
        shelf.export().map_or(Ok(()), Folder::forget_unused)?;
        let first = Player::load(shelf, of_shards, mode, &settings.ignore)?;
        let first = Arc::new(first.with_cap(limits.cap));
        let unserved = |error| {
            Problem::at(&settings.place, format!("cannot serve the cassette on 127.0.0.1: {error}"))
                .help("allow this process to listen on loopback")
        };
        let listener = (!services.is_empty()).then(server::listen).transpose().map_err(unserved)?;
        let (calls, arrivals, notes) = Default::default();
        let cassette = Arc::new(Cassette {
            services,
            ignore: settings.ignore.clone(),
            secrets: secrets.without_words(),
            player: Mutex::new(Arc::clone(&first)),
            server: listener.as_ref().map(|(_, address)| *address),
            calls,
            arrivals,
            notes,
            first_repeats: Default::default(),
        });
        let server = listener.map(|(listener, _)| Server::start(listener, Arc::clone(&cassette)));
        let server = server.transpose().map_err(unserved)?;
        Ok(Self { cassette, first, place: settings.place.clone(), _server: server, _lock: lock })
    }

    /// From now on the files are replayed as they are on disk, as the next run will find them.
    pub fn rewind(&self) -> Result<(), Problems> {
        let shelf = Arc::clone(&self.first.shelf);
        let player = Player::load(shelf, Vec::new(), Mode::Replay, &self.cassette.ignore)?;
        *locked(&self.cassette.player) = Arc::new(player);
        Ok(())
    }

    /// Completes the files of cases that took a response from another's.
    pub fn save(&self) -> Result<(), Problem> {
        self.first.save()
    }

    /// Drops what the run did not use. `replies` has the digests of those that it scored.
    pub fn prune(&self, replies: &HashSet<u64>) -> Result<(), Problems> {
        self.first.prune(replies)
    }

    pub fn has_sent(&self) -> bool {
        self.first.counts().sent > 0
    }

    /// Whether it records to an export, and there is something in that to install.
    pub fn has_exported(&self) -> bool {
        self.first.shelf.export().is_some_and(Folder::has_changes)
    }

    /// How many requests the latest pass has missed.
    pub fn missed(&self) -> usize {
        self.cassette.player().counts().missed
    }

    pub fn misses(&self) -> Option<Misses> {
        let notes = locked(&self.cassette.notes);
        Misses::of(&self.cassette.player(), self.first.mode.writes().then_some(&notes.not_kept))
    }

    /// A write that failed, or a request that cannot be recorded.
    pub fn fault(&self) -> Option<Problem> {
        let of_request = || locked(&self.cassette.notes).fault.clone();
        self.first.stopped_by().or_else(|| Some(of_request()?.with_place(&self.place)))
    }

    /// For a run that has called its target: says so if it has services, and no request has come.
    pub fn bypass(&self) -> Option<Problem> {
        let Cassette { services, arrivals, notes, .. } = &*self.cassette;
        if services.is_empty() || arrivals.load(Relaxed) > 0 {
            return None;
        }
        let names = listed(services.iter().map(|service| &service.settings.name));
        let mut message = format!("no request for {names} came to the cassette");
        message += &match locked(notes).stray {
            Some(why) => format!(", except one that {why}"),
            None => {
                ", so the system calls the service directly, or fails before it sends a request"
                    .into()
            }
        };
        let variables: Vec<_> = services.iter().flat_map(|it| &it.settings.url_env).collect();
        let variables = if variables.is_empty() { "`url_env`".into() } else { listed(variables) };
        let help = format!(
            "a function takes its address from `request.service(…)`, and a program from {variables}"
        );
        Some(Problem::at(&self.place, message).help(help))
    }

    /// Of the first pass.
    pub fn account(&self) -> Account {
        let mut account = Account {
            mode: self.first.mode,
            counts: self.first.counts(),
            served: locked(&self.first.served).clone(),
            is_reached: self.cassette.arrivals.load(Relaxed) > 0,
            ..Account::default()
        };
        self.first.each_case(|_, state| {
            for (&slot, response) in &state.sampled {
                let cases = account.draws.entry(response.digest(slot)).or_default();
                cases.insert(state.recording.case.clone());
            }
        });
        account
    }
}

/// A call that timed out may still be running.
impl Drop for Session {
    fn drop(&mut self) {
        self.first.stop(Problem::new("the run is over"));
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::net::TcpStream;

    use super::*;
    use crate::case::{Case, Input, Request};
    use crate::cassette::Address;
    use crate::metric::testing::node;
    use crate::setting::Setting;

    fn replay() -> Session {
        let settings = Settings::read(&node("{services: [openai]}")).unwrap();
        let places = Places { own: tempfile::tempdir().unwrap().path().into(), ..<_>::default() };
        Session::start(&settings, places, Mode::Replay, Secrets::default(), CallLimits::default())
            .unwrap()
    }

    /// The head of the response, and the connection.
    fn get(session: &Session, path: &str) -> (String, BufReader<TcpStream>) {
        let mut stream = TcpStream::connect(session.cassette.server.unwrap()).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.1\r\n\r\n").as_bytes()).unwrap();
        let mut reader = BufReader::new(stream);
        let head = reader.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty());
        (head.collect::<Vec<_>>().join("\n"), reader)
    }

    #[test]
    fn a_miss_is_not_to_be_retried_and_connections_end_with_the_session() {
        let session = replay();
        let address = Address::new(Some(&session.cassette)).unwrap();
        let url = address.services().remove(0).url;
        let path = url.splitn(4, '/').last().unwrap();
        let case = Case::new("a", Input::read(&node("q")).unwrap(), Place::file("s.yaml"));
        let mut answered = None;
        let call = address.serve(&Request::new(&case, 0), || {
            answered = Some(get(&session, &format!("/{path}/models")));
            Ok(())
        });
        let (head, mut connection) = answered.unwrap();
        assert!(head.contains(" 400 ") && head.contains("x-should-retry: false"), "{head}");
        assert!(call.is_err() && session.missed() == 1 && !head.contains("close"));
        drop(session);
        assert!(connection.read_to_end(&mut Vec::new()).is_ok());
    }

    #[test]
    fn a_request_without_an_address_is_refused_and_is_no_miss() {
        let session = replay();
        assert!(get(&session, "/v1/models").0.contains(" 400 "));
        assert_eq!((session.account().counts, session.fault()), (<_>::default(), None));
        assert!(session.bypass().unwrap().message.contains("lacks the path of the address"));
    }
}
