# Operations of a PostGraphile service with a table of books, for graphql.conf.
openapi: 3.1.0
info: {title: Library, version: "1"}
paths:
  /graphql:
    post:
      operationId: graphql
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                query: {type: string}
      x-sezzlee:
        variants:
          - name: list_books
            description: List the books of the library
            annotations: {readOnlyHint: true}
            arguments:
              - name: query
                hidden:
                  kind: constant
                  value: "{ allBooks(orderBy: ID_ASC) { totalCount nodes { id title } } }"

          - name: get_book
            description: Fetch one book
            annotations: {readOnlyHint: true}
            arguments:
              - name: query
                hidden:
                  kind: constant
                  value: "query ($id: Int!) { bookById(id: $id) { id title } }"
            requestBody:
              required: true
              schema:
                type: object
                required: [variables]
                properties:
                  variables:
                    type: object
                    required: [id]
                    properties:
                      id: {type: integer}

          - name: add_book
            description: Add a book to the library
            arguments:
              - name: query
                hidden:
                  kind: constant
                  value: "mutation ($title: String!) { createBook(input: {book: {title: $title}}) { book { id } } }"
            requestBody:
              required: true
              schema:
                type: object
                required: [variables]
                properties:
                  variables:
                    type: object
                    required: [title]
                    properties:
                      title: {type: string}
