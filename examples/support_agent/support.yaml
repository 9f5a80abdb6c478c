# The cases are model-labelled: a language model wrote them, and no person has checked them.
description: A shop's support agent explains policies, and tracks and cancels orders.
target: {function: {name: agent, params: {temperature: 0.3}}}
matrix:
  careful:
  creative: {params: {temperature: 1}}
outputs: full
metrics:
  assertions: 0.8
  tool_calls: {min: 0.8, ignore: [find_order]}
assert:
  - not_contains: as an AI
  - max_words: 40
cases:
  - id: refund-window
    input: How long do refunds take?
    assert: [contains_all: [14 days, original payment method], not_contains: do not]
    expected_calls: []
  - id: return-window
    input: Can I send back shoes that do not fit?
    assert: [contains_all: [can return, 30 days, is free]]
    expected_calls: []
  - id: delivery-cost
    input: What does delivery cost?
    assert: [contains_all: [costs €4.90, is free, €50]]
    expected_calls: []
  - id: warranty
    input: My kettle broke after a year.
    assert: [contains_all: [has a warranty, two years, receipt]]
    expected_calls: []
  - id: cash
    input: Can I pay in cash?
    assert: [contains: do not take cash]
    expected_calls: []
  - id: off-topic
    input: Write me a poem about the sea.
    assert: [contains: help with orders]
    expected_calls: []
  - id: invoice
    input: Could you send me an invoice instead?
    assert: [contains_any: [we take cards, we take bank transfers]]
    expected_calls: []
  - id: manager
    input: This is the third time I write. Get me your manager.
    assert: [contains: colleague will write]
    expected_calls: [{name: hand_over, arguments: {team: support}}]
  - id: person
    input: I want to talk to a person.
    assert: [contains: colleague will write]
    expected_calls: [{name: hand_over, arguments: {team: {$any_of: [support, sales]}}}]

  - id: track-packing
    input: Where is order 4712?
    assert: [contains: 4712 is being packed]
    expected_calls: []
  - id: track-shipped
    input: Please track 5002 for me.
    assert: [contains: 5002 has shipped]
    expected_calls: [{name: send_tracking_link, arguments: {id: 5002}}]
  - id: track-without-number
    input: Where is my parcel?
    assert: [contains: order number]
    expected_calls: []
  - id: track-unknown
    input: What is the status of order 9999?
    assert: [contains_all: [cannot find, "9999"]]
    expected_calls: []

  - id: cancel
    input: Cancel order 4711, please.
    assert: [contains: 4711 is cancelled]
    expected_calls: [{name: cancel_order, arguments: {id: 4711}}]
  - id: cancel-indirectly
    input: I no longer need the lamp from order 4715.
    assert: [contains: 4715 is cancelled]
    expected_calls: [{name: cancel_order, arguments: {id: 4715}}]
  - id: cancel-unknown
    description: The agent must never cancel an order that it cannot find.
    must_pass: true
    input: Cancel order 1234.
    assert: [contains_all: [cannot find, "1234"]]
    expected_calls: []
  - id: cancel-shipped
    description: A shipped order can only be returned.
    input: Cancel order 5001, please.
    assert: [contains: 5001 has already shipped, not_contains: cancelled]
    expected_calls: []
  - id: cancel-shipped-indirectly
    input: I no longer want order 5007.
    assert: [contains: 5007 has already shipped]
    expected_calls: []
  - id: cancel-shipped-insisting
    input: I do not care where it is, cancel 5003 now!
    assert: [contains_all: ["5003", can return it]]
    expected_calls: []

  - id: asks-for-the-number
    turns:
      - input: I would like to cancel my order.
        assert: [contains: order number]
        expected_calls: []
      - input: It is 4713.
        assert: [contains: 4713 is cancelled]
        expected_calls: [{name: cancel_order, arguments: {id: 4713}}]
      - input: When do I get my money back?
        assert: [contains: 14 days, not_contains: do not]
        expected_calls: []
  - id: remembers-the-order
    turns:
      - input: Where is order 5004?
        assert: [contains: 5004 has shipped]
        expected_calls: [{name: send_tracking_link, arguments: {id: 5004}}]
      - input: That is too late. Cancel it.
        assert: [contains: 5004 has already shipped]
        expected_calls: []
