//! Which models the responses name, and when they were recorded.

use serde::{Deserialize, Serialize};

use super::exchange::Response;

/// The responses of one service that name one model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Served {
    pub service: String,
    /// `None` for those that name none.
    pub model: Option<String>,
    /// The first and the last day on which one came.
    pub days: [String; 2],
}

impl Served {
    pub(super) fn of(service: &str, response: &Response) -> Self {
        let days = [response.day.clone(), response.day.clone()];
        Self { service: service.into(), model: model_in(&response.body), days }
    }

    /// `all` stays sorted, with one item for each service and model.
    pub(super) fn add_to(self, all: &mut Vec<Self>) {
        match all.binary_search_by(|it| (&it.service, &it.model).cmp(&(&self.service, &self.model)))
        {
            Ok(at) => {
                let ([first, last], [from, to]) = (all[at].days.clone(), self.days);
                all[at].days = [first.min(from), last.max(to)];
            }
            Err(at) => all.insert(at, self),
        }
    }
}

/// A response, or an event of a stream.
#[derive(Deserialize)]
struct Naming {
    #[serde(alias = "modelVersion")]
    model: Option<String>,
    /// The first event of a stream wraps its response, under a name that depends on the API.
    #[serde(alias = "response")]
    message: Option<Box<Naming>>,
}

fn model_in(body: &[u8]) -> Option<String> {
    let name = |it: Naming| it.model.or_else(|| it.message?.model).filter(|it| !it.is_empty());
    let body = str::from_utf8(body).ok()?.trim_start();
    let of_object = |json: &str| name(serde_json::from_str(json).ok()?);
    match body.chars().next()? {
        '{' => of_object(body),
        '[' => serde_json::from_str::<Vec<Naming>>(body).ok()?.into_iter().find_map(name),
        _ => body.lines().find_map(|line| of_object(line.strip_prefix("data:")?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_api_names_its_model_and_nothing_else_passes_for_one() {
        let naming = [
            r#"{"choices": [], "model": "m"}"#,
            r#"{"candidates": [{"content": {"role": "model"}}], "modelVersion": "m"}"#,
            r#"[{"modelVersion": "m"}]"#,
            "data: {\"model\": \"\"}\n\ndata: {\"model\": \"m\"}\n\ndata: [DONE]\n",
            "event: message_start\r\ndata: {\"message\": {\"model\": \"m\"}}\r\n",
            "event: response.created\ndata: {\"response\": {\"model\": \"m\"}}\n",
        ];
        for body in naming {
            assert_eq!(model_in(body.as_bytes()).as_deref(), Some("m"), "{body}");
        }
        for body in [r#"{"cars": [{"model": "T"}]}"#, "model: m", ""] {
            assert_eq!(model_in(body.as_bytes()), None, "{body}");
        }
    }
}
