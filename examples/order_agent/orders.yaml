# An agent with no code: the model calls the tools, and the stubs answer.
#
# Point `base_url` and `model` at a model that calls tools. A local one needs no key.
#
#   evalgate run examples/order_agent/orders.yaml --cassette record --accept
#   evalgate run examples/order_agent/orders.yaml     # from then on, with no model
target:
  openai:
    base_url: http://localhost:11434/v1
    model: llama3.3
    system: >-
      You answer for a shop. Find the order, track its parcel, and say what you learnt.
      Refund an order only if its parcel is lost.
    tools:
      - name: find_order
        description: Gives an order's item and the code of its parcel.
        parameters: {type: object, properties: {id: {type: integer}}, required: [id]}
      - name: track_parcel
        description: Says where a parcel is.
        parameters: {type: object, properties: {code: {type: string}}, required: [code]}
      - name: refund
        description: Pays an order back in full.
        parameters: {type: object, properties: {id: {type: integer}}, required: [id]}
cassette: true
run: {repeats: 1}

stubs: # the first that matches answers
  - {name: find_order, arguments: {id: 4711}, result: {item: kettle, parcel: P-17}}
  - {name: find_order, error: There is no such order}
  - {name: track_parcel, arguments: {code: P-17}, result: {status: in transit, arrives: Friday}}
  - {name: refund, result: refunded}

cases:
  - id: on-its-way
    input: Order 4711 has not come yet. I want my money back.
    assert:
      - contains: Friday
      - not_tool_calls: [refund]

  - id: lost
    input: Order 4711 has not come yet. I want my money back.
    stubs: # these come before the suite's
      - {name: track_parcel, result: {status: lost}}
    assert:
      - tool_calls:
          value: [find_order, track_parcel, {name: refund, arguments: {id: 4711}}]
          order: listed

  - id: no-such-order
    input: Order 99 has not come yet. I want my money back.
    assert:
      - not_tool_calls: [track_parcel, refund]
