# Posts and media of WordPress's REST API, for wordpress.conf. A site lists the
# arguments of its other routes at /wp-json/.
openapi: 3.1.0
info: {title: WordPress, version: "2"}
paths:
  /posts:
    get:
      operationId: list_posts
      summary: List or search posts
      parameters:
        - {name: search, in: query, schema: {type: string}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        # PHP keeps only the last of a repeated name.
        - {name: include, in: query, explode: false, description: Only these ids,
           schema: {type: array, items: {type: integer}}}
        - {name: page, in: query, schema: {type: integer}}
        - {name: per_page, in: query, schema: {type: integer, maximum: 100}}
      responses:
        "200": {$ref: "#/components/responses/Page"}
    post:
      operationId: create_post
      summary: Write a post
      requestBody: {$ref: "#/components/requestBodies/Post"}
  /posts/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      operationId: get_post
      summary: Read a post
    patch:
      operationId: update_post
      summary: Change or publish a post
      requestBody: {$ref: "#/components/requestBodies/Post"}
    delete:
      operationId: trash_post
      summary: Move a post to the trash
  /media:
    get:
      operationId: list_media
      summary: List or search the media library
      parameters:
        - {name: search, in: query, schema: {type: string}}
        - {name: page, in: query, schema: {type: integer}}
      responses:
        "200": {$ref: "#/components/responses/Page"}
    post:
      operationId: upload_media
      summary: Upload an image or another file to the media library
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary, description: Give it a name with its extension.}
                title: {type: string}
                alt_text: {type: string}
components:
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: integer}}
  schemas:
    Status: {type: string, enum: [publish, future, draft, pending, private]}
  requestBodies:
    Post:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              title: {type: string}
              content: {type: string, description: HTML}
              status: {$ref: "#/components/schemas/Status"}
              featured_media: {type: integer, description: The id of an uploaded image}
  responses:
    Page:
      description: One page of a list
      headers:
        X-WP-Total: {schema: {type: integer}}
        X-WP-TotalPages: {schema: {type: integer}}
