overlay: 1.1.0
x-a: &v1.a {n: [0, 1.5, "\ud83d\ude00"], o: {id: ab}}
x-b: *v1.a
actions:
  - {target: "$..[?match(@.id, 'a.') && length(@) < 3]", update: {l: [1]}}
  - {target: "$.x-a.n[::-2, 1]", remove: true}
  - {target: "$[?count(@.*) >= 2 || value(@..id) == $['x-b'].o.id].n", update: 1}
  - {target: $.x-a, copy: $.x-b}
