openapi: 3.0.3
paths:
  /a/{id}:
    post:
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              properties: {id: {}, f: {type: string, format: binary}}
              oneOf: [{properties: {g: {items: {format: binary}}}}]
            encoding: {f: {contentType: image/png}}
      x-sezzlee:
        arguments: [{name: body.z, hidden: {kind: omit}}, {name: f, as: h}]
    put:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {required: [a, b], properties: {a: {type: object}}}
            encoding: {a: {style: pipeDelimited}}
    patch: {requestBody: {content: {application/xml: {schema: {items: {}}}}}}
    delete: {requestBody: {content: {"*/*": {}}}}
