# Providers, with the request that promptfoo 0.126 makes for each, but for its model and its messages.
- {id: "openai:chat:gpt-6-sol", config: {temperature: 0.5, top_p: 0.9, max_completion_tokens: 50}, line: POST /v1/chat/completions, fields: {max_completion_tokens: 50}}
- {id: "openai:gpt-5-mini", config: {max_tokens: 50}, line: POST /v1/chat/completions, fields: {}}
- {id: "openai:gpt-6-sol", config: {reasoning_effort: low}, line: POST /v1/responses, fields: {reasoning: {effort: low}}}
- id: openai:responses:gpt-4.1
  config: {response_format: {type: json_schema, json_schema: {name: person, schema: {type: object}}}}
  line: POST /v1/responses
  fields: {temperature: 0, max_output_tokens: 1024, text: {format: {type: json_schema, name: person, schema: {type: object}, strict: true}}}
- id: openai:gpt-4o
  config: {tools: &tools [{type: function, function: {name: find, parameters: {type: object}}}], tool_choice: required}
  line: POST /v1/chat/completions
  fields: {temperature: 0, max_tokens: 1024, tools: *tools, tool_choice: required}
- {id: "anthropic:messages:claude-sonnet-4-5", config: {top_p: 0.9}, line: POST /v1/messages, fields: {top_p: 0.9, max_tokens: 1024}}
- {id: "anthropic:claude-opus-4-7", config: {temperature: 0.5}, line: POST /v1/messages, fields: {max_tokens: 1024}}
- {id: "anthropic:claude-sonnet-5", line: POST /v1/messages, fields: {max_tokens: 2048}}
