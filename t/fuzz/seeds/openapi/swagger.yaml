swagger: 2.0
basePath: /v1
consumes: [application/json]
produces: [application/json]
securityDefinitions: {k: {in: header, name: K}}
paths:
  /a:
    post:
      parameters:
        - {name: f, in: formData, type: file}
        - {name: t, in: query, type: array, collectionFormat: tsv}
    put:
      parameters: [{name: b, in: body, schema: {$ref: "api#/definitions/A"}}]
      responses: {201: {schema: {$ref: "#/definitions/A"}}}
definitions:
  A: {x-nullable: true, properties: {a: {$ref: "#/definitions/A"}}}
