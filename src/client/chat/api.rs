//! The three APIs through which a model is asked, and the names in which they differ.

use crate::setting::choice;

choice! {
    pub(crate) enum Api {
        Chat = "chat",
        Responses = "responses",
        Anthropic = "anthropic",
    }
}

/// The vendor's server, and how it takes a key.
pub(crate) struct Vendor {
    pub origin: &'static str,
    pub(super) key_env: &'static str,
    /// The name of the header, and what stands in it before the key.
    pub(super) key_header: (&'static str, &'static str),
}

impl Api {
    pub fn vendor(self) -> Vendor {
        match self {
            Self::Chat | Self::Responses => Vendor {
                origin: "https://api.openai.com/",
                key_env: "OPENAI_API_KEY",
                key_header: ("authorization", "Bearer "),
            },
            Self::Anthropic => Vendor {
                origin: "https://api.anthropic.com/",
                key_env: "ANTHROPIC_API_KEY",
                key_header: ("x-api-key", ""),
            },
        }
    }

    /// The URL of its requests. Anthropic's SDKs take a base without `/v1`, and people write it with one too.
    pub(super) fn url(self, base: &str) -> String {
        // Azure has a query in its base URL.
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let base = base.trim_end_matches('/');
        let (base, path) = match self {
            Self::Chat => (base, "/chat/completions"),
            Self::Responses => (base, "/responses"),
            Self::Anthropic => (base.trim_end_matches("/v1"), "/v1/messages"),
        };
        format!("{}{path}{query}", base.trim_end_matches(path))
    }

    /// The field that every request has unless `params` sets it: its name, and its value in JSON.
    pub(super) fn default_param(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Chat => None,
            // OpenAI would otherwise keep each response.
            Self::Responses => Some(("store", "false")),
            // The API demands a limit. Its SDKs allow every model this one without a stream.
            Self::Anthropic => Some(("max_tokens", "8192")),
        }
    }

    /// The key under which a response lists what the model said.
    pub(super) fn reply_key(self) -> &'static str {
        match self {
            Self::Chat => "choices",
            Self::Responses => "output",
            Self::Anthropic => "content",
        }
    }

    /// The key under which a response says why the model stopped.
    pub(super) fn reason_key(self) -> &'static str {
        match self {
            Self::Chat => "finish_reason",
            Self::Responses => "status",
            Self::Anthropic => "stop_reason",
        }
    }

    /// The field of a request that holds the form of the reply.
    pub(super) fn format_key(self) -> &'static str {
        match self {
            Self::Chat => "response_format",
            Self::Responses => "text",
            Self::Anthropic => "output_config",
        }
    }

    /// The field that asks for JSON, by `schema` if there is one. Anthropic has no way to ask without.
    pub fn json_format(self, schema: Option<&str>) -> Option<(&'static str, String)> {
        let named = |schema| format!(r#""name":"verdict","strict":true,"schema":{schema}"#);
        let form = match (self, schema) {
            (Self::Chat, Some(it)) => format!(r#""json_schema","json_schema":{{{}}}"#, named(it)),
            (Self::Responses, Some(it)) => format!(r#""json_schema",{}"#, named(it)),
            (Self::Anthropic, Some(it)) => format!(r#""json_schema","schema":{it}"#),
            (Self::Chat | Self::Responses, None) => r#""json_object""#.into(),
            (Self::Anthropic, None) => return None,
        };
        let form = format!(r#"{{"type":{form}}}"#);
        let value = if self == Self::Chat { form } else { format!(r#"{{"format":{form}}}"#) };
        Some((self.format_key(), value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_is_added_once_and_before_a_query() {
        for (api, path) in [
            (Api::Chat, "/v1/chat/completions"),
            (Api::Responses, "/v1/responses"),
            (Api::Anthropic, "/v1/messages"),
        ] {
            for base in ["/v1", "/v1/", path] {
                assert_eq!(api.url(&format!("http://h{base}?v=1")), format!("http://h{path}?v=1"));
            }
        }
        assert_eq!(Api::Anthropic.url("http://h/claude"), "http://h/claude/v1/messages");
    }
}
