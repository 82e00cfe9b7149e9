openapi: 3.2.0
servers: [{url: "https://{h}/{v}", variables: {v: {default: v1}}}]
security: [{key: []}]
components:
  securitySchemes: {key: {type: apiKey, in: query, name: key}}
paths:
  /a/{id}/{rest+}?fixed&q={q}#x:
    parameters:
      - &id {name: id, in: path, style: label, schema: {enum: [0x1F, .5, ~]}}
    get:
      operationId: readXMLFeed
      tags: [a]
      parameters:
        - {<<: *id, in: query, style: deepObject, explode: true}
        - {name: X-A, in: header, content: {application/json: {schema: {}}}}
        - {name: c, in: cookie, required: yes, allowReserved: true}
      responses:
        200: {headers: {X-Next: {}}, content: {text/csv: {}}}
      x-sezzlee:
        toolName: feed
        description: |
          Text
        annotations: {readOnlyHint: false}
        arguments:
          - {name: id_query, as: filter, description: d}
          - {name: c, hidden: {kind: constant, value: [1]}}
    additionalOperations:
      COPY:
        parameters: [{name: s, in: querystring, content: {text/plain: {}}}]
  /b: {$ref: "#/paths/~1c"}
  /c: {put: {operationId: x}, x-sezzlee: {tool: true}}
