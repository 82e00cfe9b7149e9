openapi: 3.0.3
info: {title: Bodies of several sizes, version: "1"}
paths:
  /large:
    get:
      operationId: get_large
      responses: {"200": {description: 200 KiB}}
  /huge:
    get:
      operationId: get_huge
      responses: {"200": {description: 10 MiB}}
  /sink:
    post:
      operationId: post_json
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                items: {type: array, items: {type: object}}
      responses: {"200": {description: 1 KiB}}
  /repos/octo/hello:
    post:
      operationId: post_file
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                file: {type: string, format: binary}
      responses: {"200": {description: 1 KiB}}
