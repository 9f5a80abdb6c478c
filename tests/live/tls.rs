//! HTTPS, and what it leaves alone in a user's build.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::asking;
use crate::support::{Project, RUN, Ran};

/// With either feature on, a user who has the other one gets a panic from rustls.
#[test]
fn the_default_features_choose_no_provider_for_rustls() {
    let mut tree = Project::new().command(env!("CARGO"));
    tree.current_dir(env!("CARGO_MANIFEST_DIR"));
    tree.args(["tree", "--edges=normal,build", "--prefix=none", "--locked"]);
    Ran::of(&mut tree).exits(0).says("\nrustls v").never_says("\nring v").never_says("aws-lc");
}

/// `openssl s_server` on the loopback. It serves the files in its folder.
struct Server {
    process: Child,
    folder: Project,
    port: String,
}

impl Server {
    fn start(key: &str, version: &str) -> Self {
        let folder = Project::new();
        folder.write("reply", "fine");
        let openssl = |arguments: &str| {
            let mut command = folder.command("openssl");
            command.args(arguments.split_whitespace());
            command
        };
        let certify = format!("req -x509 -nodes -days 2 -newkey {key}");
        Ran::of(&mut openssl(&format!("{certify} -subj /CN=root -keyout root.key -out root.pem")))
            .exits(0);
        Ran::of(&mut openssl(&format!(
            "{certify} -subj /CN=server -keyout server.key -out server.pem -CA root.pem \
             -CAkey root.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        )))
        .exits(0);
        let serve = "s_server -accept 127.0.0.1:0 -WWW -cert server.pem -key server.key";
        let mut serve = openssl(&format!("{serve} {version}"));
        let mut process = serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let port = BufReader::new(process.stdout.as_mut().unwrap())
            .lines()
            .find_map(|line| Some(line.unwrap().strip_prefix("ACCEPT 127.0.0.1:")?.to_owned()));
        Self { process, folder, port: port.unwrap() }
    }

    /// Runs a suite on this server, trusting only the root of `trusted`.
    fn call(&self, host: &str, trusted: &Self) -> Ran {
        let url = format!("https://{host}:{}/reply", self.port);
        let keys = format!(
            "target: {{http: {{url: '{url}', method: GET, headers: {{q: '{{{{input}}}}'}}}}}}"
        );
        let project = asking(&keys, json!("q"), "fine");
        let mut run = project.binary();
        run.env("SSL_CERT_FILE", trusted.folder.path("root.pem")).env_remove("SSL_CERT_DIR");
        Ran::of(run.args(RUN))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
#[ignore = "needs openssl"]
fn a_server_is_trusted_only_with_a_known_root_and_its_own_name() {
    let keys = ["rsa:2048", "ec -pkeyopt group:P-256", "ec -pkeyopt group:P-384"];
    let stranger = Server::start(keys[1], "");
    for key in keys {
        for version in ["-tls1_2", "-tls1_3"] {
            let server = Server::start(key, version);
            assert_eq!(server.call("127.0.0.1", &server).exits(0).value("exact_match"), 1.0);
            server.call("127.0.0.1", &stranger).exits(1).has_error("c0", "TLS failed");
            server.call("localhost", &server).exits(1).has_error("c0", "not valid for name");
        }
    }
}
