# Assertions that run through an adapter, with outputs that promptfoo 0.126 passes and outputs that it fails.
# `config` is the provider's. The model calls the tool `find` with what follows `call `.
- {assert: [{type: javascript, value: "output.length <= 3 ? 1 : 0"}], pass: [abc, "é\nb"], fail: [abcd]}
- {assert: [{type: javascript, value: "output.length > 1 && output.length < 3"}], pass: [ab], fail: [a, abc]}
- {assert: [{type: javascript, value: "!output.includes('A') || /^b+$/im.test(output)"}], pass: [a, "A\nBb"], fail: [A]}
- {assert: [{type: javascript, value: "output.toLowerCase().endsWith('ok')"}], pass: [is OK], fail: [OK.]}
- {assert: [{type: javascript, value: "JSON.parse(output).a.b === true"}], pass: ['{"a": {"b": true, "c": 1} }'], fail: ['{"a": {"b": "true"} }', a]}
- {assert: [{type: javascript, value: "output.trim().endsWith('?')"}], pass: ["Why? "], fail: [Why]}
- {assert: [{type: javascript, value: "const n = Number(output); n / 10"}], pass: ["1"], fail: ["0", x]}
- {assert: [{type: javascript, value: "Number(output) / 10", threshold: 0.5}], pass: ["5"], fail: ["4"]}
- {assert: [{type: not-javascript, value: JSON.parse(output).a === 1}], pass: ['{"a": 2}'], fail: ['{"a": 1}', a]}
- {assert: [{type: javascript, value: output}], pass: [], fail: [a, "true"]}
- assert: [{type: javascript, value: "console.log('noise');\nreturn {pass: output === context.config.want, score: 1, reason: 'r'};", config: {want: a}}]
  pass: [a]
  fail: [b]
- {assert: [{type: javascript, value: "context.vars.most === 2 && output.length <= {{most}}"}], pass: [ab], fail: [abc]}
- {assert: [{type: javascript, value: "output === '{% raw %}{{id}}{% endraw %}'.slice(2)"}], pass: ["id}}"], fail: [a]}
- {assert: [{type: javascript, value: "file://check.mjs:isShort"}], pass: [ab], fail: [abc]}
- {assert: [{type: python, value: "output.isupper()"}], pass: [AB, É], fail: [ab]}
- {assert: [{type: not-python, value: "json.loads(output)['a'] == 1"}], pass: ['{"a": 2}'], fail: ['{"a": 1}', a]}
- {assert: [{type: python, value: "n = int(output)\nif n < 0:\n    return 'false'\nreturn n / 10\n", threshold: 0.5}], pass: ["5"], fail: ["4", "-1"]}
- {assert: [{type: python, value: "file://check.py", threshold: 0.5}], pass: [ab], fail: [a, abc]}
- {assert: [{type: regex, value: 'a(?!b)'}], pass: [ac], fail: [ab]}
- {assert: [{type: equals, value: A, transform: output.trim().toUpperCase()}], pass: [" a "], fail: [b]}
- {assert: [{type: not-icontains-any, value: "A, B", transform: output.slice(1)}], pass: [ac], fail: [cb, cA]}
- {options: {transform: JSON.parse(output)}, assert: [{type: contains, value: "[1,2]", transform: JSON.stringify(output.a)}], pass: ['{"a": [1, 2]}'], fail: ['{"a": [], "b": [1,2]}']}
- config: &schema {response_format: {type: json_schema, json_schema: {name: person, schema: {type: object}}}}
  assert: [{type: not-contains, value: '"name":"Ada"'}]
  pass: ['{"name": "Bo"}']
  fail: ["{\n  \"name\": \"Ada\"\n}"]
- {config: *schema, assert: [{type: javascript, value: "output.name === 'Ada'"}], pass: ['{"name": "Ada"}'], fail: ['{"name": "Bo"}', Ada]}
- {config: *schema, assert: [{type: python, value: "output['name'] == 'Ada'"}], pass: ['{"name": "Ada"}'], fail: ['{"name": "Bo"}']}
- config: &tools {tools: [{type: function, function: {name: find, parameters: {type: object}}}]}
  assert: [{type: javascript, value: "JSON.parse(output[0].function.arguments).id === 7"}]
  pass: ['call {"id": 7}']
  fail: ['call {"id": 8}', none]
- {config: *tools, assert: [{type: not-contains, value: find}], pass: [none], fail: ["call {}"]}
- {config: *tools, assert: [{type: is-json}], pass: ["call {}"], fail: [none]}
