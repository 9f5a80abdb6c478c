//! A bicycle shop's help desk: it finds the page for a question, and has a model answer from it.

mod search;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::error::OpenAIError;
use async_openai::types::chat::{
    ChatCompletionRequestSystemMessage, ChatCompletionRequestUserMessage,
    CreateChatCompletionRequestArgs,
};

const MODEL: &str = "smollm2";
const PROMPT: &str = include_str!("prompt.txt");
const NO_PAGE: &str = "I can only help with the shop.";

/// What the customer is told.
pub struct Answer {
    pub text: String,
    /// The page that the model was given, if one matched.
    pub page: Option<&'static str>,
}

/// Answers `question`. The model is asked only if a page matches.
pub async fn answer(client: &Client<OpenAIConfig>, question: &str) -> Result<Answer, OpenAIError> {
    let Some(page) = search::best_page(question) else {
        return Ok(Answer { text: NO_PAGE.into(), page: None });
    };
    let request = CreateChatCompletionRequestArgs::default()
        .model(MODEL)
        .temperature(0.3)
        .max_completion_tokens(40_u32)
        .messages([
            ChatCompletionRequestSystemMessage::from(PROMPT.trim()).into(),
            ChatCompletionRequestUserMessage::from(format!("{page}\n\n{question}")).into(),
        ])
        .build()?;
    let response = client.chat().create(request).await?;
    let reply = response.choices.into_iter().find_map(|choice| choice.message.content);
    Ok(Answer { text: first_sentence(&reply.unwrap_or_default()).into(), page: Some(page) })
}

/// A small model tends to go on after it has answered, and to invent the rest.
fn first_sentence(reply: &str) -> &str {
    reply.split_inclusive(". ").next().unwrap_or_default().trim()
}
