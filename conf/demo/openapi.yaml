openapi: 3.1.0
info:
  title: Stationery shop
  version: "1"
paths:
  /ping:
    get:
      operationId: ping
      summary: Check that the shop is up
      tags: [health]
      responses:
        "200": {description: It is up}
  /products:
    get:
      operationId: listProducts
      summary: List the products that orders can be placed for
      tags: [orders]
      responses:
        "200": {description: The products and their prices in cents}
  /me/orders:
    get:
      operationId: listMyOrders
      summary: List the caller's own orders
      tags: [orders]
      parameters:
        - name: product
          in: query
          description: Only orders of this product
          schema: {$ref: "#/components/schemas/Product"}
      responses:
        "200":
          description: The orders
          content:
            application/json:
              schema:
                type: array
                items: {$ref: "#/components/schemas/Order"}
  /me/summary:
    get:
      operationId: summarizeMyOrders
      summary: Count the caller's orders and add up their cost
      tags: [orders]
      responses:
        "200": {description: The count and the total in cents}
  /receipts/{id}:
    get:
      operationId: getOrderReceipt
      summary: Get the receipt for one of the caller's orders, as text
      tags: [orders]
      parameters:
        - $ref: "#/components/parameters/OrderId"
      responses:
        "200":
          description: The receipt
          content:
            text/plain:
              schema: {type: string}
        "403": {description: The order is another customer's}
  /orders:
    post:
      operationId: createOrder
      summary: Place an order
      tags: [orders]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [product, quantity]
              properties:
                product: {$ref: "#/components/schemas/Product"}
                quantity: {type: integer, minimum: 1, maximum: 100}
      responses:
        "201": {$ref: "#/components/responses/Order"}
        "422": {description: A field is wrong}
  /orders/{id}:
    get:
      operationId: getOrder
      summary: Fetch any customer's order
      tags: [orders]
      parameters:
        - $ref: "#/components/parameters/OrderId"
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "404": {description: There is no such order}
  /orders/{id}/notes:
    post:
      operationId: addOrderNote
      summary: Add a note to an order
      tags: [orders]
      parameters:
        - $ref: "#/components/parameters/OrderId"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string, minLength: 1, maxLength: 500}
      responses:
        "201": {$ref: "#/components/responses/Order"}
        "422": {description: A field is wrong}
  /admin/audit:
    get:
      operationId: ordersAudit
      summary: List who changed which order, and when
      tags: [orders]
      responses:
        "200": {description: The changes in the order they were made}
components:
  parameters:
    OrderId:
      name: id
      in: path
      required: true
      description: The order's number
      schema: {type: integer}
  responses:
    Order:
      description: The order
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Order"}
  schemas:
    Product:
      type: string
      enum: [ink, notebook, pencil]
    Order:
      type: object
      properties:
        id: {type: integer}
        customer: {type: string}
        product: {$ref: "#/components/schemas/Product"}
        quantity: {type: integer}
        totalCents: {type: integer}
        notes:
          type: array
          items: {type: string}
