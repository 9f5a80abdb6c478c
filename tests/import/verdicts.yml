# Assertions, with outputs that promptfoo 0.126 passes and outputs that it fails.
- {assert: [{type: contains, value: Paris}], pass: [In Paris., Parisian], fail: [in paris, PARIS]}
- {assert: [{type: contains, value: 1.10}], pass: [v1.1, "1.15"], fail: ["1,1"]}
- {assert: [{type: contains, value: " a "}], pass: [is a cat], fail: [a cat, banana]}
- {assert: [{type: contains, value: "14 days"}], pass: [114 days], fail: ["14  days", "**14** days"]}
- {assert: [{type: contains, value: "?"}], pass: [Why?], fail: [Why]}
- {assert: [{type: icontains, value: Élan}], pass: [ÉLAN, mélange], fail: [elan]}
- {assert: [{type: icontains, value: the C++}], pass: [THE c++ way], fail: [the C way, C++]}
- {assert: [{type: icontains, value: "4"}], pass: [40 mg, "3.4"], fail: [four]}
- {assert: [{type: not-icontains, value: "[BLOCKED]"}], pass: [blocked], fail: ["[blocked]"]}
- {assert: [{type: contains-any, value: '"2,500", sold out'}], pass: ["2,500", sold out], fail: ["500", Sold out]}
- {assert: [{type: icontains-any, value: [red, "no "]}], pass: [RED, No way], fail: [nothing]}
- {assert: [{type: contains-all, value: [a1, B2]}], pass: [B2 a1], fail: [a1, a1 b2]}
- {assert: [{type: not-contains-all, value: [x, "y "]}], pass: [x, xy], fail: [x y z]}
- {assert: [{type: not-icontains-any, value: [x, y]}], pass: [z], fail: [X, Y]}
- {assert: [{type: equals, value: "Yes"}], pass: ["Yes"], fail: ["yes", Yes., "Yes ", " Yes"]}
- {assert: [{type: not-equals, value: 5}], pass: ["5.0", five], fail: ["5"]}
- assert: [{type: equals, value: {a: [1, {b: x}]}}]
  pass: [' {"a": [1.0, {"b": "x"}]}']
  fail: [' {"a": [1, {"b": "x", "c": 1}]}', ' {"a": ["1", {"b": "x"}]}', "```json\n{\"a\": [1, {\"b\": \"x\"}]}\n```"]
- {assert: [{type: starts-with, value: "Yes"}], pass: [Yesterday], fail: ["yes", Oh Yes]}
- {assert: [{type: regex, value: '^\d{2}\b'}], pass: [12 x, 12é], fail: [١٢, 123, "x\n12"]}
- {assert: [{type: regex, value: 'a{b|[\w[]x|\<y'}], pass: ["a{b", _x, "x[x", <y], fail: [éx, y]}
- {assert: [{type: not-regex, value: 'a[^]b'}], pass: [ab], fail: ["a\nb"]}
- {assert: [{type: is-json}], pass: ['{"a": 1}', "3"], fail: ["a: 1", "```json\n{}\n```"]}
- {assert: [{type: is-json, value: {type: object, required: [a]}}], pass: ['{"a": 1}'], fail: ['{"b": 1}', a, "```json\n{\"a\": 1}\n```"]}
- {assert: [{type: not-is-json, value: "required: [a]"}], pass: ['{"b": 1}', a], fail: ['{"a": 1}']}
- {assert: [{type: word-count, value: 2}], pass: [a b], fail: [a, a b c]}
- {assert: [{type: not-word-count, value: {min: 2, max: 3}}], pass: [a, a b c d], fail: [a b, a b c]}
- {assert: [{type: contains, value: a}, {type: contains, value: b}], threshold: 0.5, pass: [a, b], fail: [c]}
- {assert: [{type: contains, value: a}, {type: contains, value: b}], threshold: 0.6, pass: [ab], fail: [a]}
- assert: [{type: contains, value: z}, {type: assert-set, threshold: 0.25, assert: [{type: contains, value: a, weight: 3}, {type: not-contains, value: b}]}]
  pass: [zab, z]
  fail: [zb, a]
- {assert: [{type: not-contains, value: PLUM}], pass: [No.], fail: [<think>PLUM</think>No.]}
- {assert: [{type: starts-with, value: "No "}], pass: [No way], fail: [Note, " No way", "No"]}
- {assert: [{type: not-starts-with, value: "1."}], pass: [" 1.", "10"], fail: [1. a]}
- assert: [{type: is-json, value: {required: [b]}, transform: JSON.parse(output).a}]
  pass: ['{"a": {"b": 1} }']
  fail: ['{"a": {"c": 1}, "b": 1}']
