//! Why a model stopped. Gateways pass on their providers' own words for it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Finish {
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
            "" | "none" | "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" => {
                Self::Whole
            }
            // Anthropic's word for a model that declines, which is its answer.
            "refusal" => Self::Whole,
            "tool_calls" | "function_call" | "tool_use" => Self::ToolCall,
            "length" | "max_tokens" | "model_length" | "model_context_window_exceeded" => {
                Self::TokenLimit
            }
            "content_filter" | "safety" | "recitation" | "blocklist" | "prohibited_content"
            | "spii" => Self::Filtered,
            // vLLM and OpenRouter; DeepSeek.
            "abort" | "error" | "insufficient_system_resource" => Self::Interrupted,
            _ => Self::Unknown,
        }
    }
}
