//! Why a model stopped. Gateways pass on their providers' own words for it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finish {
    Whole,
    ToolCall,
    TokenLimit,
    Filtered,
    /// The server dropped the request, and may take it again.
    Interrupted,
    Unknown,
}

impl Finish {
    pub fn of(reason: &str) -> Self {
        // Gemini adds a detail, as in `content_filter: PROHIBITED_CONTENT`.
        match reason.split(':').next().unwrap_or_default().trim().to_lowercase().as_str() {
            "" | "none" | "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token"
            | "complete" | "completed" => Self::Whole,
            "tool_calls" | "tool_call" | "function_call" | "tool_use" => Self::ToolCall,
            "length"
            | "max_tokens"
            | "max_output_tokens"
            | "model_length"
            | "incomplete"
            | "model_context_window_exceeded" => Self::TokenLimit,
            "content_filter" | "content_filtered" | "safety" | "recitation" | "blocklist"
            | "prohibited_content" | "spii" => Self::Filtered,
            // vLLM and OpenRouter; DeepSeek; a call that Gemini or Claude could not write.
            "abort"
            | "error"
            | "insufficient_system_resource"
            | "malformed_function_call"
            | "schema_enforcement_failed" => Self::Interrupted,
            // The states of OpenAI's responses that have not ended well.
            "failed" | "cancelled" | "in_progress" | "queued" => Self::Interrupted,
            // Anthropic's `refusal` is among these, as it may stop the model in the middle of a sentence.
            _ => Self::Unknown,
        }
    }

    /// Why a response that ends so is not to be scored. If it `is_empty`, it has no words and no call.
    pub fn fault(self, is_empty: bool, is_refusal: bool) -> Option<&'static str> {
        Some(match self {
            Self::Interrupted => "the server gave up on the answer",
            Self::Filtered if !is_refusal => "a content filter withheld the answer",
            Self::ToolCall if is_empty => "the model called a tool and gave no answer",
            Self::TokenLimit if is_empty => {
                "the model reached the token limit before it answered; raise the limit"
            }
            Self::Unknown if is_empty => "the model gave no answer",
            _ => return None,
        })
    }
}
