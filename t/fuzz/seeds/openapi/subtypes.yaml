swagger: "2.0"
x-ms-paths:
  /a/{k}?v=1:
    post:
      parameters: [{name: b, in: body, schema: {$ref: "#/definitions/P"}}]
      responses: {200: {schema: {oneOf: [{$ref: "#/definitions/C"}], discriminator: t}}}
    put:
      parameters: [{name: q, in: formData, type: string, x-example: a}]
      x-sezzlee:
        arguments: [{name: q, hidden: {kind: omit}}]
        family:
          parameter: k
          members: [{key: 1, name: m, description: M, requestBody: {schema: {$ref: "#/definitions/C"}}}]
definitions:
  P: {properties: {t: {enum: [c, d, e]}}, discriminator: {propertyName: t, mapping: {c: C}}}
  C: {allOf: [{$ref: "#/definitions/P"}], properties: {p: {$ref: "#/definitions/P"}}, example: {p: {}}}
  D: {allOf: [{$ref: "#/definitions/C"}], properties: {p: {type: string}}}
