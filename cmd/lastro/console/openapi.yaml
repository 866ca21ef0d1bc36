openapi: 3.0.3
info:
  title: Lastro
  version: "1"
  description: >-
    What the console's pages read and do. Money is a string with two decimals. Days are those of Brasília.
    CPFs are masked everywhere but in /delivery. Every POST but that one needs a token with the role finance.
servers:
  - url: /api/v1
security:
  - token: []

paths:
  /overview:
    get:
      operationId: getOverview
      summary: "Balances, the last 30 days with movement, open exceptions by kind, and each source's last delivery"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /wallet:
    get:
      operationId: getRollForward
      summary: "The roll-forward of one wallet or many. The default period is the last month with movement"
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/wallet"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/known_at"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/WalletReport"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /items:
    get:
      operationId: listItems
      summary: "The rows behind a roll-forward, about 100 at a time"
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/wallet"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/known_at"
        - $ref: "#/components/parameters/movement"
        - $ref: "#/components/parameters/timing"
        - $ref: "#/components/parameters/moved"
        - {name: after, in: query, schema: {type: string}, description: "The previous page's next"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ItemList"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /holds:
    get:
      operationId: listHolds
      summary: "The open holds, by deadline"
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/wallet"
        - $ref: "#/components/parameters/page"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/HoldList"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /disputes:
    get:
      operationId: listDisputes
      summary: "The disputes that have ended, newest first"
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/wallet"
        - {name: before, in: query, schema: {type: integer, minimum: 0}, description: "The previous page's next"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/DisputeList"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /operation:
    get:
      operationId: getOperation
      summary: "One operation and its relatives"
      parameters:
        - {name: source, in: query, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/environment"
        - {name: kind, in: query, required: true, schema: {type: string}}
        - {name: id, in: query, required: true, schema: {type: string}}
        - {name: scope, in: query, schema: {type: string}, description: "As an operation's key gives it"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Story"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /search:
    get:
      operationId: search
      summary: "What has an id, end-to-end id, reference or position: 20 operations at most. The lists are empty if nothing does"
      parameters:
        - {name: q, in: query, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Story"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /delivery:
    post:
      operationId: showDelivery
      summary: "A delivery exactly as received, with CPFs unmasked. Any role may ask, and the server logs who did"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [position]
              properties:
                position: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/RawDelivery"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /delivery/void:
    post:
      operationId: voidDelivery
      summary: "Disown a delivery and every copy of its event, later ones too"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [position, reason]
              properties:
                position: {type: string}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /imports:
    get:
      operationId: listImports
      summary: "Imports, newest first"
      parameters:
        - $ref: "#/components/parameters/page"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/DecisionList"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /imports/upload:
    post:
      operationId: upload
      summary: "Send a file, or several under the one name, of up to 256 MiB in all. They wait for an hour, and nothing is recorded"
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: {type: object, required: [file], properties: {file: {type: string, format: binary}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /imports/preview:
    get:
      operationId: previewImport
      summary: "What confirming an upload would do. A file that cannot be imported is a 200 with a refusal"
      parameters:
        - {name: upload, in: query, required: true, schema: {type: string}, description: "The id that the upload returned"}
        - {name: subject, in: query, required: true, schema: {type: string, enum: [statement, bank, orders]}}
        - {name: source, in: query, schema: {type: string}, description: "A statement's, or the one that the orders are paid through"}
        - {name: wallet, in: query, schema: {type: string}, description: "Likewise. A statement with none is of each wallet that its file names"}
        - {name: new_wallet, in: query, schema: {$ref: "#/components/schemas/NewWallet"}}
        - {name: environment, in: query, schema: {type: string, enum: [production, sandbox]}}
        - {name: account, in: query, schema: {type: string}, description: "The bank account's name"}
        - {name: from, in: query, schema: {type: string, format: date}, description: "The first day that the file covers"}
        - {name: to, in: query, schema: {type: string, format: date}, description: "Its last"}
        - {name: decimal, in: query, schema: {type: string, enum: [comma, point]}}
        - {name: date_order, in: query, schema: {type: string, enum: [dmy, mdy, ymd]}}
        - {name: separator, in: query, schema: {type: string}, description: "One character, or tab"}
        - {name: encoding, in: query, schema: {type: string}}
        - {name: sheet, in: query, schema: {type: string}, description: "A sheet's name or number"}
        - {name: only, in: query, schema: {type: string}, description: "The file's own name for the wallet or account to read"}
        - {name: centavos, in: query, schema: {type: boolean}, description: "Amounts are whole centavos"}
        - {name: paid, in: query, schema: {type: string}, description: "Statuses that mean that money moved, separated by commas"}
        - {name: unpaid, in: query, schema: {type: string}, description: "Statuses that mean that none did"}
        - {name: ignore, in: query, schema: {type: string}, description: "Columns with nothing to read, by name or number, separated by commas"}
        - {name: debit, in: query, schema: {type: string}, description: "Words in the direction or type column that mean money going out, separated by commas"}
        - {name: tables, in: query, schema: {type: string, enum: [first, all]}, description: "Which tables have movements, where a file has several"}
        - {name: items, in: query, schema: {type: string, enum: [once, sum]}, description: "How to count an amount on each of an order's rows"}
        - {name: overlap, in: query, schema: {type: string, enum: [same, separate]}, description: "The answer to overlap_undecided"}
        - {name: force, in: query, schema: {type: boolean}, description: "Import a file that disagrees with its own balances or totals"}
        - {name: forget, in: query, schema: {type: boolean}, description: "Do not use what was chosen for this header before"}
        - {name: column_date, in: query, schema: {type: string}, description: "A column's name, its number from 1, or none. So are the other column_ fields"}
        - {name: column_time, in: query, schema: {type: string}}
        - {name: column_amount, in: query, schema: {type: string}}
        - {name: column_gross, in: query, schema: {type: string}}
        - {name: column_fee, in: query, schema: {type: string}}
        - {name: column_credit, in: query, schema: {type: string}}
        - {name: column_debit, in: query, schema: {type: string}}
        - {name: column_direction, in: query, schema: {type: string}}
        - {name: column_balance, in: query, schema: {type: string}}
        - {name: column_description, in: query, schema: {type: string}}
        - {name: column_id, in: query, schema: {type: string}}
        - {name: column_transaction, in: query, schema: {type: string}}
        - {name: column_end-to-end, in: query, schema: {type: string}}
        - {name: column_reference, in: query, schema: {type: string}}
        - {name: column_type, in: query, schema: {type: string}}
        - {name: column_status, in: query, schema: {type: string}}
        - {name: column_wallet, in: query, schema: {type: string}}
        - {name: column_environment, in: query, schema: {type: string}}
        - {name: column_currency, in: query, schema: {type: string}}
        - {name: column_method, in: query, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /imports/confirm:
    post:
      operationId: confirmImport
      summary: "Import an upload"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [upload, subject]
              properties:
                upload: {type: string, description: "The id that the upload returned"}
                subject: {type: string, enum: [statement, bank, orders]}
                source: {type: string, description: "A statement's, or the one that the orders are paid through"}
                wallet: {type: string, description: "Likewise. A statement with none is of each wallet that its file names"}
                environment: {type: string, enum: [production, sandbox]}
                account: {type: string, description: "The bank account's name"}
                from: {type: string, format: date, description: "The first day that the file covers"}
                to: {type: string, format: date, description: "Its last"}
                decimal: {type: string, enum: [comma, point]}
                date_order: {type: string, enum: [dmy, mdy, ymd]}
                separator: {type: string, description: "One character, or tab"}
                encoding: {type: string}
                sheet: {type: string, description: "A sheet's name or number"}
                only: {type: string, description: "The file's own name for the wallet or account to read"}
                centavos: {type: boolean, description: "Amounts are whole centavos"}
                paid: {type: string, description: "Statuses that mean that money moved, separated by commas"}
                unpaid: {type: string, description: "Statuses that mean that none did"}
                ignore: {type: string, description: "Columns with nothing to read, by name or number, separated by commas"}
                debit: {type: string, description: "Words in the direction or type column that mean money going out, separated by commas"}
                tables: {type: string, enum: [first, all], description: "Which tables have movements, where a file has several"}
                items: {type: string, enum: [once, sum], description: "How to count an amount on each of an order's rows"}
                overlap: {type: string, enum: [same, separate], description: "The answer to overlap_undecided"}
                force: {type: boolean, description: "Import a file that disagrees with its own balances or totals"}
                forget: {type: boolean, description: "Do not use what was chosen for this header before"}
                column_date: {type: string, description: "A column's name, its number from 1, or none. So are the other column_ fields"}
                column_time: {type: string}
                column_amount: {type: string}
                column_gross: {type: string}
                column_fee: {type: string}
                column_credit: {type: string}
                column_debit: {type: string}
                column_direction: {type: string}
                column_balance: {type: string}
                column_description: {type: string}
                column_id: {type: string}
                column_transaction: {type: string}
                column_end-to-end: {type: string}
                column_reference: {type: string}
                column_type: {type: string}
                column_status: {type: string}
                column_wallet: {type: string}
                column_environment: {type: string}
                column_currency: {type: string}
                column_method: {type: string}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Imported"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /reconciliation:
    get:
      operationId: reconcile
      summary: "Matches, bridges, timing differences and unchecked days. The default period is the month to close next"
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/wallet"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - {name: page, in: query, schema: {type: integer, minimum: 0}, description: "Of each bridge's items"}
        - {name: timing_page, in: query, schema: {type: integer, minimum: 0}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Reconciliation"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /exceptions:
    get:
      operationId: listExceptions
      summary: "The open exceptions"
      parameters:
        - {name: kind, in: query, schema: {type: string}}
        - {name: min_amount, in: query, schema: {type: string}, description: "Without its sign"}
        - {name: min_days, in: query, schema: {type: integer, minimum: 0}}
        - {name: sort, in: query, schema: {type: string, enum: [oldest, newest, largest]}}
        - $ref: "#/components/parameters/page"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ExceptionList"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /exception:
    get:
      operationId: getException
      summary: "One exception, open or accepted, with what it might be matched with"
      parameters:
        - {name: id, in: query, required: true, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ExceptionDetail"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /exceptions/accept:
    post:
      operationId: accept
      summary: "Accept exceptions for as long as their causes last and their amounts do not grow"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [exceptions, reason]
              properties:
                exceptions: {type: array, items: {type: string}}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /exceptions/match:
    post:
      operationId: match
      summary: "Say that lines and operations are the same money"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [reason]
              properties:
                exceptions: {type: array, items: {type: string}, description: "They supply whichever side is not named"}
                lines: {type: array, items: {type: string}, description: "Lines' keys"}
                operations: {type: array, items: {type: string}, description: "Each an id, KIND:ID or WALLET:KIND:ID"}
                replaces: {type: array, items: {type: string}, description: "Adjustments that the operations make redundant"}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /exceptions/adopt:
    post:
      operationId: adopt
      summary: "Book statement lines"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [exceptions, reason]
              properties:
                exceptions: {type: array, items: {type: string}}
                as: {type: string, description: "The kind of operation. By default the line decides"}
                against: {type: string, description: "The account, for a correction"}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /exceptions/reopen:
    post:
      operationId: reopen
      summary: "Take acceptances back"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [exceptions, reason]
              properties:
                exceptions: {type: array, items: {type: string}}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /adjustments:
    get:
      operationId: listAdjustments
      summary: "Adjustments, opening balances and voids, newest first"
      parameters:
        - $ref: "#/components/parameters/page"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/DecisionList"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /adjustments/opening:
    post:
      operationId: enterOpening
      summary: "Assert what a wallet held at an instant"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [source, wallet, at, available, reason]
              properties:
                source: {type: string}
                wallet: {type: string}
                environment: {type: string, enum: [production, sandbox]}
                at: {type: string, description: "RFC 3339, or a date, which stands for its end in Brasília"}
                time: {type: string, description: "With a date, its time in Brasília, such as 14:30"}
                available: {type: string}
                hold_ids: {type: array, items: {type: string}, description: "With hold_causes and hold_amounts, one item for each open hold"}
                hold_causes: {type: array, items: {type: string}, description: "withdrawal, med, judicial, administrative or other"}
                hold_amounts: {type: array, items: {type: string}}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /adjustments/transfer:
    post:
      operationId: transfer
      summary: "Book a transfer between two wallets"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [source, wallet, to_source, to_wallet, at, amount, reason]
              properties:
                source: {type: string}
                wallet: {type: string}
                environment: {type: string, enum: [production, sandbox]}
                to_source: {type: string}
                to_wallet: {type: string}
                to_environment: {type: string, enum: [production, sandbox]}
                at: {type: string, description: "RFC 3339, or a date, which stands for its end in Brasília"}
                time: {type: string, description: "With a date, its time in Brasília, such as 14:30"}
                amount: {type: string}
                fee: {type: string, description: "Paid by the sender, on top"}
                id: {type: string, description: "The provider's, if it has one"}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /adjustments/correction:
    post:
      operationId: correct
      summary: "Move a wallet's available balance against an account"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [source, wallet, at, amount, reason]
              properties:
                source: {type: string}
                wallet: {type: string}
                environment: {type: string, enum: [production, sandbox]}
                at: {type: string, description: "RFC 3339, or a date, which stands for its end in Brasília"}
                time: {type: string, description: "With a date, its time in Brasília, such as 14:30"}
                amount: {type: string, description: "Negative takes money out"}
                against: {type: string, description: "The default is clearing:suspense"}
                reference: {type: string}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /adjustments/event:
    post:
      operationId: supplyEvent
      summary: "Book an event whose webhook never came"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [source, wallet, at, kind, id, reason]
              properties:
                source: {type: string}
                wallet: {type: string}
                environment: {type: string, enum: [production, sandbox]}
                at: {type: string, description: "RFC 3339, or a date, which stands for its end in Brasília"}
                time: {type: string, description: "With a date, its time in Brasília, such as 14:30"}
                kind: {type: string}
                id: {type: string, description: "The provider's"}
                step: {type: string}
                amount: {type: string, description: "With the fee where money comes in, without it where money goes out"}
                fee: {type: string}
                share_wallets: {type: array, items: {type: string}, description: "With share_amounts, one item for each wallet that a split pays"}
                share_amounts: {type: array, items: {type: string}}
                original: {type: string}
                reference: {type: string}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /fees:
    get:
      operationId: listFees
      summary: "The fee schedules that stand"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/FeeList"}}}}
        default: {$ref: "#/components/responses/Refused"}
    post:
      operationId: setFees
      summary: "Record what the contract charges from a day on"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [source, kind, from]
              properties:
                source: {type: string}
                kind: {type: string}
                from: {type: string, format: date}
                fixed: {type: string}
                percent: {type: string, description: "Up to four decimals, with a point or a comma, such as 0.995"}
                floor: {type: string}
                cap: {type: string, description: "Zero means no cap"}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /settings:
    get:
      operationId: getSettings
      summary: "What reconciliation goes by"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}}
        default: {$ref: "#/components/responses/Refused"}
    post:
      operationId: setSettings
      summary: "Record what reconciliation goes by from now on"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [window]
              properties:
                window: {type: string, description: "Business days, from 1 to 20"}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /decisions:
    get:
      operationId: listDecisions
      summary: "Every decision, newest first"
      parameters:
        - {name: kind, in: query, schema: {type: string, enum: [import, accept, match, adopt, adjust, opening, void, fees, settings, close, undo]}}
        - $ref: "#/components/parameters/page"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/DecisionList"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /decision:
    get:
      operationId: getDecision
      summary: "One decision in full"
      parameters:
        - {name: id, in: query, required: true, schema: {type: string}}
        - {name: page, in: query, schema: {type: integer, minimum: 0}, description: "Of what a close overrode"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/DecisionDetail"}}}}
        default: {$ref: "#/components/responses/Refused"}
  /decision/undo:
    post:
      operationId: undo
      summary: "Undo a decision or the latest close, or withdraw an import"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [id, reason]
              properties:
                id: {type: string}
                with_dependents: {type: boolean, description: "Undo with an import what was adopted or matched from it. Without this, such an import is refused"}
                reason: {type: string}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /close:
    get:
      operationId: getClosing
      summary: "The month to close next, what stands in its way, and the closes so far"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Closing"}}}}
        default: {$ref: "#/components/responses/Refused"}
    post:
      operationId: close
      summary: "Close a month"
      parameters: [$ref: "#/components/parameters/once"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [month]
              properties:
                month: {type: string, description: "Such as 2026-09"}
                reason: {type: string, description: "Needed while exceptions are open or days unchecked"}
                dry_run: {$ref: "#/components/schemas/DryRun"}
                seen: {$ref: "#/components/schemas/Seen"}
                new_wallet: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/Recorded"}
        default: {$ref: "#/components/responses/Refused"}
  /workbook:
    get:
      operationId: downloadWorkbook
      summary: "The month-end workbook, in the language of Accept-Language"
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/wallet"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/known_at"
      responses:
        "200": {description: The file, content: {application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}}}
        default: {$ref: "#/components/responses/Refused"}
  /report:
    get:
      operationId: downloadReport
      summary: "One report as CSV; in Portuguese, as Brazilian Excel reads it"
      parameters:
        - {name: kind, in: query, required: true, schema: {type: string, enum: [roll-forward, daily, items, late, trial-balance, fees, fee-differences, splits, holds]}}
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/wallet"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/known_at"
        - $ref: "#/components/parameters/movement"
        - $ref: "#/components/parameters/timing"
        - $ref: "#/components/parameters/moved"
      responses:
        "200": {description: The file, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Refused"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Made by `lastro token create`}

  parameters:
    once: {name: Idempotency-Key, in: header, schema: {type: string}, description: "The same request with the same key is recorded once. The key with other fields is a 409"}
    source: {name: source, in: query, schema: {type: string}, description: "The source's name"}
    wallet: {name: wallet, in: query, schema: {type: string}, description: "The wallet's name"}
    environment: {name: environment, in: query, schema: {type: string, enum: [production, sandbox]}, description: "The default is the source's own, or else production"}
    from: {name: from, in: query, schema: {type: string, format: date}, description: "The first day"}
    to: {name: to, in: query, schema: {type: string, format: date}, description: "The last day, inclusive"}
    known_at: {name: known_at, in: query, schema: {type: string}, description: "A log position, a time or a date: use only what the log held then"}
    page: {name: page, in: query, schema: {type: integer, minimum: 0}, description: "From 1. A page has 100 rows"}
    movement: {name: movement, in: query, schema: {type: string}, description: "Only this movement"}
    timing: {name: timing, in: query, schema: {type: string, enum: [on_time, late]}, description: "Late items moved in a month that was already closed"}
    moved: {name: moved, in: query, schema: {type: string, format: date}, description: "The real date of late items"}

  responses:
    Recorded: {description: "The decision and what it does. It is in the log and in the books, unless it was a dry run", content: {application/json: {schema: {$ref: "#/components/schemas/Decided"}}}}
    Refused:
      description: "400 a wrong field, 401 no valid token, 403 a read-only one, 404, 409 at odds with the books, 413, 422 an unreadable file, 429, 500"
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {$ref: "#/components/schemas/Failure"}}}}}

  schemas:
    Money: {type: string, pattern: '^-?\d+\.\d\d$', example: "-1499.20"}
    Figure: {type: string, pattern: '^(-?\d+\.\d\d)?$', description: "Money, or empty where none was given"}
    Day: {type: string, pattern: '^(\d{4}-\d\d-\d\d)?$', description: "A date, or empty"}
    Month: {type: string, pattern: '^(\d{4}-\d\d)?$', description: "Such as 2026-09, or empty"}
    Instant: {type: string, pattern: '^(\d{4}-\d\d-\d\dT.+)?$', description: "RFC 3339 in Brasília, or empty"}
    Position: {type: string, pattern: '^\d+:\d+$', description: "A record's place in the log"}
    Environment: {type: string, enum: [production, sandbox, ""]}
    DryRun: {type: boolean, description: "Answer what would happen, and record nothing"}
    Seen: {type: string, description: "A dry run's digest: refuse with 409 if the decision would now do something else"}
    NewWallet: {type: boolean, description: "Allow a wallet that no webhook or pull has named"}
    Overview:
      type: object
      required: [position, last_record, wallets, blocked, sources, exceptions, total, flow, closed_through, due_to_close]
      properties:
        position: {$ref: "#/components/schemas/Position"}
        last_record: {$ref: "#/components/schemas/Instant"}
        wallets: {type: array, items: {$ref: "#/components/schemas/WalletBalance"}}
        blocked: {type: array, items: {$ref: "#/components/schemas/Wallet"}}
        sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
        exceptions: {type: array, items: {$ref: "#/components/schemas/KindCount"}}
        total: {$ref: "#/components/schemas/Balance"}
        flow: {$ref: "#/components/schemas/Flow"}
        closed_through: {$ref: "#/components/schemas/Month"}
        due_to_close: {$ref: "#/components/schemas/Month"}
    WalletBalance:
      type: object
      required: [source, environment, wallet, available, held]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        available: {$ref: "#/components/schemas/Money"}
        held: {$ref: "#/components/schemas/Money"}
    Wallet:
      type: object
      required: [source, environment, wallet]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
    Source:
      type: object
      required: [source, provider, deliveries, last_delivery]
      properties:
        source: {type: string}
        provider: {type: string}
        deliveries: {type: integer}
        last_delivery: {$ref: "#/components/schemas/Instant"}
    KindCount:
      type: object
      required: [kind, count, oldest]
      properties:
        kind: {type: string}
        count: {type: integer}
        oldest: {$ref: "#/components/schemas/Instant"}
    Balance:
      type: object
      required: [available, held]
      properties:
        available: {$ref: "#/components/schemas/Money"}
        held: {$ref: "#/components/schemas/Money"}
    Flow:
      type: object
      required: [from, to, in, out, opening, days]
      properties:
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
        in: {$ref: "#/components/schemas/Money"}
        out: {$ref: "#/components/schemas/Money"}
        opening: {$ref: "#/components/schemas/Money"}
        days: {type: array, items: {$ref: "#/components/schemas/DayFlow"}}
    DayFlow:
      type: object
      required: [day, in, out, balance]
      properties:
        day: {$ref: "#/components/schemas/Day"}
        in: {$ref: "#/components/schemas/Money"}
        out: {$ref: "#/components/schemas/Money"}
        balance: {$ref: "#/components/schemas/Money"}
    WalletReport:
      type: object
      required: [source, environment, wallet, from, to, position, closed, roll_forward, wallets, flow]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
        position: {$ref: "#/components/schemas/Position"}
        closed: {type: boolean}
        roll_forward: {$ref: "#/components/schemas/RollForward"}
        wallets: {type: array, items: {$ref: "#/components/schemas/RollForward"}}
        flow: {$ref: "#/components/schemas/Flow"}
    RollForward:
      type: object
      required: [source, environment, wallet, opening, lines, late, change, closing]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        day: {$ref: "#/components/schemas/Day"}
        opening: {$ref: "#/components/schemas/Balance"}
        lines: {type: array, items: {$ref: "#/components/schemas/RollForwardLine"}}
        late: {type: array, items: {$ref: "#/components/schemas/RollForwardLine"}}
        change: {$ref: "#/components/schemas/Figures"}
        closing: {$ref: "#/components/schemas/Balance"}
    RollForwardLine:
      type: object
      required: [movement, count, gross, fee, split, available, held, net]
      properties:
        movement: {type: string}
        moved: {$ref: "#/components/schemas/Day"}
        count: {type: integer}
        gross: {$ref: "#/components/schemas/Money"}
        fee: {$ref: "#/components/schemas/Money"}
        split: {$ref: "#/components/schemas/Money"}
        available: {$ref: "#/components/schemas/Money"}
        held: {$ref: "#/components/schemas/Money"}
        net: {$ref: "#/components/schemas/Money"}
    Figures:
      type: object
      required: [count, gross, fee, split, available, held, net]
      properties:
        count: {type: integer}
        gross: {$ref: "#/components/schemas/Money"}
        fee: {$ref: "#/components/schemas/Money"}
        split: {$ref: "#/components/schemas/Money"}
        available: {$ref: "#/components/schemas/Money"}
        held: {$ref: "#/components/schemas/Money"}
        net: {$ref: "#/components/schemas/Money"}
    ItemList:
      type: object
      required: [source, environment, wallet, from, to, position, closed, items, next]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
        position: {$ref: "#/components/schemas/Position"}
        closed: {type: boolean}
        items: {type: array, items: {$ref: "#/components/schemas/Item"}}
        next: {type: string}
    Item:
      type: object
      required: [source, environment, wallet, entry, movement, moved, booked, late, count, gross, fee, split, available, held, net, operation, end_to_end_id, reference, original, position, known]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        entry: {type: string}
        movement: {type: string}
        moved: {$ref: "#/components/schemas/Instant"}
        booked: {$ref: "#/components/schemas/Day"}
        late: {type: boolean}
        count: {type: integer}
        gross: {$ref: "#/components/schemas/Money"}
        fee: {$ref: "#/components/schemas/Money"}
        split: {$ref: "#/components/schemas/Money"}
        available: {$ref: "#/components/schemas/Money"}
        held: {$ref: "#/components/schemas/Money"}
        net: {$ref: "#/components/schemas/Money"}
        operation: {$ref: "#/components/schemas/OperationKey"}
        end_to_end_id: {type: string}
        reference: {type: string}
        original: {type: string}
        reverses: {type: string}
        position: {$ref: "#/components/schemas/Position"}
        known: {$ref: "#/components/schemas/Instant"}
    OperationKey:
      type: object
      required: [source, environment, kind, id]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        kind: {type: string}
        id: {type: string}
        scope: {type: string}
    HoldList:
      type: object
      required: [rows, total, page, pages]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/Hold"}}
        total: {type: integer}
        page: {type: integer}
        pages: {type: integer}
    Hold:
      type: object
      required: [source, environment, wallet, operation, end_to_end_id, reference, original, cause, state, since, deadline, ended, amount, held, lost, fee, returned]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        operation: {$ref: "#/components/schemas/OperationKey"}
        end_to_end_id: {type: string}
        reference: {type: string}
        original: {type: string}
        cause: {type: string}
        state: {type: string}
        since: {$ref: "#/components/schemas/Instant"}
        deadline: {$ref: "#/components/schemas/Instant"}
        ended: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Money"}
        held: {$ref: "#/components/schemas/Money"}
        lost: {$ref: "#/components/schemas/Money"}
        fee: {$ref: "#/components/schemas/Money"}
        returned: {$ref: "#/components/schemas/Money"}
    DisputeList:
      type: object
      required: [rows]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/Hold"}}
        next: {type: integer}
    Story:
      type: object
      required: [reference, position, operations, lines, decisions, matches, exceptions]
      properties:
        reference: {type: string}
        position: {$ref: "#/components/schemas/Position"}
        operations: {type: array, items: {$ref: "#/components/schemas/Operation"}}
        lines: {type: array, items: {$ref: "#/components/schemas/ToldLine"}}
        decisions: {type: array, items: {$ref: "#/components/schemas/Decision"}}
        cut: {type: boolean}
        matches: {type: array, items: {$ref: "#/components/schemas/Match"}}
        exceptions: {type: array, items: {$ref: "#/components/schemas/Exception"}}
    Operation:
      type: object
      required: [source, environment, kind, id, end_to_end_id, reference, original, relation, state, wallet, at, amount, held, deliveries, stand_ins, entries, exceptions]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        kind: {type: string}
        id: {type: string}
        scope: {type: string}
        end_to_end_id: {type: string}
        reference: {type: string}
        original: {type: string}
        relation: {type: string}
        state: {type: string}
        wallet: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Money"}
        held: {$ref: "#/components/schemas/Money"}
        deadline: {$ref: "#/components/schemas/Instant"}
        detail: {type: string}
        deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
        stand_ins: {type: array, items: {$ref: "#/components/schemas/ToldStandIn"}}
        entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        exceptions: {type: array, items: {$ref: "#/components/schemas/RaisedException"}}
    Delivery:
      type: object
      required: [position, received, provider, step, at, secret, signature, sha256]
      properties:
        position: {$ref: "#/components/schemas/Position"}
        received: {$ref: "#/components/schemas/Instant"}
        provider: {type: string}
        step: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Figure"}
        duplicate_of: {$ref: "#/components/schemas/Position"}
        disowned_by: {type: string}
        secret: {type: string}
        signature: {type: string}
        counterpart: {$ref: "#/components/schemas/Counterpart"}
        sha256: {type: string}
    Counterpart:
      type: object
      required: [name, document]
      properties:
        name: {type: string}
        document: {type: string}
    ToldStandIn:
      type: object
      required: [position, decision, step, at, stands]
      properties:
        position: {$ref: "#/components/schemas/Position"}
        decision: {type: string}
        step: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Figure"}
        stands: {type: boolean}
    Entry:
      type: object
      required: [id, movement, rule, at, position, known, booked, reversal, postings]
      properties:
        id: {type: string}
        movement: {type: string}
        rule: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        position: {$ref: "#/components/schemas/Position"}
        known: {$ref: "#/components/schemas/Instant"}
        booked: {$ref: "#/components/schemas/Day"}
        reversal: {type: boolean}
        reverses: {type: string}
        postings: {type: array, items: {$ref: "#/components/schemas/Posting"}}
    Posting:
      type: object
      required: [source, environment, wallet, account, amount]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        account: {type: string}
        amount: {$ref: "#/components/schemas/Money"}
    RaisedException:
      type: object
      required: [id, kind, problem, what, advice, source, environment, wallet, amount, reference, since, detail, open]
      properties:
        id: {type: string}
        kind: {type: string}
        problem: {type: string}
        what: {type: string}
        advice: {type: string}
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        amount: {$ref: "#/components/schemas/Money"}
        reference: {type: string}
        since: {$ref: "#/components/schemas/Instant"}
        detail: {type: string}
        open: {type: boolean}
    ToldLine:
      type: object
      required: [import, key, date, amount, description, subject, file]
      properties:
        import: {type: string}
        key: {type: string}
        line: {type: integer}
        date: {$ref: "#/components/schemas/Day"}
        id_is_identity: {type: boolean}
        at: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Money"}
        gross: {$ref: "#/components/schemas/Figure"}
        fee: {$ref: "#/components/schemas/Figure"}
        balance_after: {$ref: "#/components/schemas/Figure"}
        description: {type: string}
        id: {type: string}
        operation_id: {type: string}
        end_to_end_id: {type: string}
        reference: {type: string}
        type: {type: string}
        status: {type: string}
        subject: {type: string}
        file: {type: string}
    Decision:
      type: object
      required: [id, kind, position, author, at]
      properties:
        id: {type: string}
        kind: {type: string}
        position: {$ref: "#/components/schemas/Position"}
        author: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        undone_by: {type: string}
        reason: {type: string}
        import: {$ref: "#/components/schemas/Import"}
        accepted: {type: array, items: {$ref: "#/components/schemas/Acceptance"}}
        match: {$ref: "#/components/schemas/HandMatch"}
        stand_ins: {type: array, items: {$ref: "#/components/schemas/StandIn"}}
        opening: {$ref: "#/components/schemas/Opening"}
        void: {$ref: "#/components/schemas/Void"}
        fees: {$ref: "#/components/schemas/FeeSchedule"}
        close: {$ref: "#/components/schemas/Close"}
        settings: {$ref: "#/components/schemas/Settings"}
        undoes: {type: string}
        undoes_also: {type: array, items: {type: string}}
        lapsed: {type: array, items: {type: string}, description: "Accepted exceptions whose cause had gone by then"}
        retry: {type: object, properties: {key: {type: string}, fields: {type: string}}, description: "Digests of the Idempotency-Key and of the request"}
    DecisionDetail:
      type: object
      required: [id, kind, position, author, at, can_undo]
      properties:
        id: {type: string}
        kind: {type: string}
        position: {$ref: "#/components/schemas/Position"}
        author: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        undone_by: {type: string}
        reason: {type: string}
        import: {$ref: "#/components/schemas/Import"}
        accepted: {type: array, items: {$ref: "#/components/schemas/Acceptance"}}
        match: {$ref: "#/components/schemas/HandMatch"}
        stand_ins: {type: array, items: {$ref: "#/components/schemas/StandIn"}}
        opening: {$ref: "#/components/schemas/Opening"}
        void: {$ref: "#/components/schemas/Void"}
        fees: {$ref: "#/components/schemas/FeeSchedule"}
        close: {$ref: "#/components/schemas/Close"}
        settings: {$ref: "#/components/schemas/Settings"}
        undoes: {type: string}
        undoes_also: {type: array, items: {type: string}}
        lapsed: {type: array, items: {type: string}, description: "Accepted exceptions whose cause had gone by then"}
        retry: {type: object, properties: {key: {type: string}, fields: {type: string}}, description: "Digests of the Idempotency-Key and of the request"}
        can_undo: {type: boolean}
        dependents: {type: array, items: {type: string}, description: "The decisions that must be undone with an import"}
        overridden: {$ref: "#/components/schemas/OverriddenList"}
    Decided:
      type: object
      required: [id, kind, position, author, at, dry_run, balances, digest]
      properties:
        id: {type: string}
        kind: {type: string}
        position: {$ref: "#/components/schemas/Position"}
        author: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        undone_by: {type: string}
        reason: {type: string}
        import: {$ref: "#/components/schemas/Import"}
        accepted: {type: array, items: {$ref: "#/components/schemas/Acceptance"}}
        match: {$ref: "#/components/schemas/HandMatch"}
        stand_ins: {type: array, items: {$ref: "#/components/schemas/StandIn"}}
        opening: {$ref: "#/components/schemas/Opening"}
        void: {$ref: "#/components/schemas/Void"}
        fees: {$ref: "#/components/schemas/FeeSchedule"}
        close: {$ref: "#/components/schemas/Close"}
        settings: {$ref: "#/components/schemas/Settings"}
        undoes: {type: string}
        undoes_also: {type: array, items: {type: string}}
        lapsed: {type: array, items: {type: string}, description: "Accepted exceptions whose cause had gone by then"}
        retry: {type: object, properties: {key: {type: string}, fields: {type: string}}, description: "Digests of the Idempotency-Key and of the request"}
        dry_run: {type: boolean}
        balances: {type: array, items: {$ref: "#/components/schemas/BalanceChange"}, description: "Each balance that it changes"}
        booked_late_on: {$ref: "#/components/schemas/Day"}
        digest: {type: string, description: "To send back as seen"}
        disowned: {type: integer, description: "A void's deliveries"}
        still_booked: {type: array, items: {$ref: "#/components/schemas/Position"}, description: "Other deliveries of their operations, which keep money in the books"}
        closed_balances: {type: array, items: {$ref: "#/components/schemas/ClosedBalance"}}
        overridden: {type: array, items: {$ref: "#/components/schemas/Overridden"}}
    BalanceChange:
      type: object
      required: [source, environment, wallet, account, before, after]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        account: {type: string}
        before: {$ref: "#/components/schemas/Money"}
        after: {$ref: "#/components/schemas/Money"}
    ClosedBalance:
      type: object
      required: [before, after]
      properties:
        before: {$ref: "#/components/schemas/WalletBalance"}
        after: {$ref: "#/components/schemas/WalletBalance"}
    Overridden:
      type: object
      required: [kind, source, environment, wallet, since]
      properties:
        id: {type: string, description: "The exception's. Unchecked days have none"}
        kind: {type: string}
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        amount: {$ref: "#/components/schemas/Figure"}
        reference: {type: string}
        since: {$ref: "#/components/schemas/Instant"}
        to: {$ref: "#/components/schemas/Day"}
    OverriddenList:
      type: object
      required: [rows, total, page, pages]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/Overridden"}}
        total: {type: integer}
        page: {type: integer}
        pages: {type: integer}
    Settings:
      type: object
      required: [window]
      properties:
        window: {type: integer, description: "How many business days after its movement a line may be dated"}
    Import:
      type: object
      required: [subject, lines]
      properties:
        subject: {type: string}
        wallet: {$ref: "#/components/schemas/Wallet"}
        account: {type: string}
        file: {type: string}
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
        lines: {type: integer}
        balances: {type: array, items: {$ref: "#/components/schemas/StatedBalance"}}
        since: {$ref: "#/components/schemas/Instant"}
        through: {$ref: "#/components/schemas/Instant"}
        form: {$ref: "#/components/schemas/Form"}
    Form:
      type: object
      properties:
        layout: {type: string, description: "The same for two files of one format and header"}
        account: {type: string, description: "The number that the file gives its account"}
        forced: {type: boolean}
        choices:
          type: object
          properties:
            columns: {type: object, additionalProperties: {type: string}}
            ignore: {type: array, items: {type: string}}
            paid: {type: array, items: {type: string}}
            unpaid: {type: array, items: {type: string}}
            debit: {type: array, items: {type: string}}
            decimal: {type: string}
            date_order: {type: string}
            separator: {type: string}
            centavos: {type: boolean}
            tables: {type: string}
            items: {type: string}
    StatedBalance:
      type: object
      required: [at, available]
      properties:
        at: {$ref: "#/components/schemas/Instant"}
        available: {$ref: "#/components/schemas/Money"}
        held: {$ref: "#/components/schemas/Figure"}
        moved: {$ref: "#/components/schemas/Instant"}
    Acceptance:
      type: object
      required: [exception, amount]
      properties:
        exception: {type: string}
        amount: {$ref: "#/components/schemas/Money"}
        since: {$ref: "#/components/schemas/Day"}
        reopens: {type: boolean}
    HandMatch:
      type: object
      properties:
        subject: {type: string}
        wallet: {$ref: "#/components/schemas/Wallet"}
        lines: {type: array, items: {type: string}}
        operations: {type: array, items: {$ref: "#/components/schemas/OperationKey"}}
        replaces: {type: array, items: {type: string}}
    StandIn:
      type: object
      required: [operation, step, wallet, at]
      properties:
        operation: {$ref: "#/components/schemas/OperationKey"}
        step: {type: string}
        wallet: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Figure"}
        fee: {$ref: "#/components/schemas/Money"}
        no_fee: {type: boolean, description: "The fee was not given"}
        net: {$ref: "#/components/schemas/Figure"}
        shares: {type: array, items: {$ref: "#/components/schemas/Share"}}
        settled: {$ref: "#/components/schemas/Figure"}
        cause: {type: string}
        against: {type: string}
        original: {type: string}
        end_to_end_id: {type: string}
        reference: {type: string}
        line: {type: string}
        with: {type: array, items: {type: string}}
        part: {type: boolean, description: "It is one wallet's part of its operation, and joins the others"}
        awaits: {$ref: "#/components/schemas/Awaited"}
    Share:
      type: object
      required: [wallet, amount]
      properties:
        wallet: {type: string}
        amount: {$ref: "#/components/schemas/Money"}
    Awaited:
      type: object
      required: [from, to, amount]
      properties:
        from: {$ref: "#/components/schemas/Instant"}
        to: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Money"}
        kind: {type: string}
        id: {type: string}
    Opening:
      type: object
      required: [wallet, at, available]
      properties:
        wallet: {$ref: "#/components/schemas/Wallet"}
        at: {$ref: "#/components/schemas/Instant"}
        available: {$ref: "#/components/schemas/Money"}
        holds: {type: array, items: {$ref: "#/components/schemas/OpenedHold"}}
    OpenedHold:
      type: object
      required: [operation, cause, amount]
      properties:
        operation: {$ref: "#/components/schemas/OperationKey"}
        cause: {type: string}
        amount: {$ref: "#/components/schemas/Money"}
    Void:
      type: object
      properties:
        positions: {type: array, items: {$ref: "#/components/schemas/Position"}}
        events: {type: array, items: {$ref: "#/components/schemas/VoidedEvent"}}
        secret: {type: string}
        source: {type: string}
        from: {$ref: "#/components/schemas/Instant"}
        to: {$ref: "#/components/schemas/Instant"}
    VoidedEvent:
      type: object
      required: [operation, fingerprint]
      properties:
        operation: {$ref: "#/components/schemas/OperationKey"}
        fingerprint: {type: string}
    FeeSchedule:
      type: object
      required: [source, operation, from, fixed, basis_points]
      properties:
        source: {type: string}
        operation: {type: string}
        from: {$ref: "#/components/schemas/Day"}
        fixed: {$ref: "#/components/schemas/Money"}
        basis_points: {type: number, description: "Hundredths of a percent, exact, with up to two decimals: 99 is 0.99%, and 99.5 is 0.995%"}
        floor: {$ref: "#/components/schemas/Figure"}
        cap: {$ref: "#/components/schemas/Money"}
    Close:
      type: object
      required: [month, position, totals, checkpoint, open_exceptions, unchecked_days]
      properties:
        month: {$ref: "#/components/schemas/Month"}
        position: {$ref: "#/components/schemas/Position"}
        from: {$ref: "#/components/schemas/Day"}
        total_count: {type: integer}
        totals: {type: array, items: {$ref: "#/components/schemas/ClosedTotal"}, description: "Empty, as is aging, in a story and where total_count is above 35,000; the reports have every figure"}
        checkpoint: {type: string}
        open_exceptions: {type: integer}
        unchecked_days: {type: integer}
        lists: {type: object, properties: {id: {type: string}, count: {type: integer}}}
        aging: {type: array, items: {$ref: "#/components/schemas/AgedItems"}}
    ClosedTotal:
      type: object
      required: [source, environment, wallet, day, movement, account, amount]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        day: {$ref: "#/components/schemas/Day"}
        movement: {type: string}
        account: {type: string}
        amount: {$ref: "#/components/schemas/Money"}
    AgedItems:
      type: object
      required: [source, environment, wallet, timing, kind, age, count, amount, oldest]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        timing: {type: boolean}
        kind: {type: string}
        age: {type: string}
        count: {type: integer}
        amount: {$ref: "#/components/schemas/Money"}
        oldest: {$ref: "#/components/schemas/Instant"}
    Match:
      type: object
      required: [rule, lines, items]
      properties:
        rule: {type: string}
        subject: {type: string}
        lines: {type: array, items: {$ref: "#/components/schemas/ImportedLine"}}
        items: {type: array, items: {$ref: "#/components/schemas/MatchItem"}}
    ImportedLine:
      type: object
      required: [import, key, date, amount, description]
      properties:
        import: {type: string}
        key: {type: string}
        line: {type: integer}
        date: {$ref: "#/components/schemas/Day"}
        id_is_identity: {type: boolean}
        at: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Money"}
        gross: {$ref: "#/components/schemas/Figure"}
        fee: {$ref: "#/components/schemas/Figure"}
        balance_after: {$ref: "#/components/schemas/Figure"}
        description: {type: string}
        id: {type: string}
        operation_id: {type: string}
        end_to_end_id: {type: string}
        reference: {type: string}
        type: {type: string}
        status: {type: string}
    MatchItem:
      type: object
      required: [operation, end_to_end_id, reference, original, wallet, movement, at, amount, stand_in]
      properties:
        operation: {$ref: "#/components/schemas/OperationKey"}
        end_to_end_id: {type: string}
        reference: {type: string}
        original: {type: string}
        wallet: {$ref: "#/components/schemas/Wallet"}
        movement: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Money"}
        stand_in: {type: boolean}
    Exception:
      type: object
      required: [id, kind, problem, what, advice, source, environment, wallet, amount, reference, since, detail]
      properties:
        id: {type: string}
        kind: {type: string}
        problem: {type: string}
        what: {type: string}
        advice: {type: string}
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        amount: {$ref: "#/components/schemas/Money"}
        reference: {type: string}
        since: {$ref: "#/components/schemas/Instant"}
        detail: {type: string}
    RawDelivery:
      type: object
      required: [position, received, provider, step, at, secret, signature, sha256, operation, headers, body, body_base64]
      properties:
        position: {$ref: "#/components/schemas/Position"}
        received: {$ref: "#/components/schemas/Instant"}
        provider: {type: string}
        step: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Figure"}
        duplicate_of: {$ref: "#/components/schemas/Position"}
        disowned_by: {type: string}
        secret: {type: string}
        signature: {type: string}
        counterpart: {$ref: "#/components/schemas/Counterpart"}
        sha256: {type: string}
        operation: {$ref: "#/components/schemas/OperationKey"}
        headers: {type: string}
        body: {type: string}
        body_base64: {type: string, format: byte}
    DecisionList:
      type: object
      required: [rows, total, page, pages]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/DecisionRow"}}
        total: {type: integer}
        page: {type: integer}
        pages: {type: integer}
    DecisionRow:
      type: object
      required: [id, kind, author, at, reason]
      properties:
        id: {type: string}
        kind: {type: string}
        author: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        reason: {type: string}
        undone_by: {type: string}
        month: {$ref: "#/components/schemas/Month"}
        import: {$ref: "#/components/schemas/Import"}
    Upload:
      type: object
      required: [upload, file, bytes]
      properties:
        upload: {type: string}
        file: {type: string}
        bytes: {type: integer}
    Preview:
      type: object
      required: [file, decision, added, skipped, from, to, balances, unknown_wallet, reading, count, in, out, lines]
      properties:
        file: {type: string}
        decision: {type: string}
        added: {type: integer}
        skipped: {type: integer}
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
        balances: {type: integer}
        cancelled: {type: integer, description: "Orders that were paid in an earlier file, and are not in this one"}
        unknown_wallet: {type: boolean}
        corrected: {type: integer, description: "Skipped lines that an earlier version misread"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        imports: {type: array, items: {$ref: "#/components/schemas/Imported"}, description: "Each import, where there are several files or wallets"}
        reading: {$ref: "#/components/schemas/Reading"}
        count: {type: integer}
        in: {$ref: "#/components/schemas/Money"}
        out: {$ref: "#/components/schemas/Money"}
        lines: {type: array, items: {$ref: "#/components/schemas/Line"}}
        refusal: {$ref: "#/components/schemas/Failure"}
        choose: {$ref: "#/components/schemas/ColumnChoice"}
    Reading:
      type: object
      required: [format]
      properties:
        format: {type: string}
        separator: {type: string}
        sheet: {type: string}
        layout: {type: string, description: "The export's name, if it is a known one"}
        remembered: {type: boolean, description: "An earlier import's choices were used"}
        unread: {type: array, items: {$ref: "#/components/schemas/Column"}}
        header_row: {type: integer}
        columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
        left_out: {type: array, items: {$ref: "#/components/schemas/LeftOut"}}
    Column:
      type: object
      required: [field, name, number]
      properties:
        field: {type: string}
        name: {type: string}
        number: {type: integer}
    LeftOut:
      type: object
      required: [reason, count, rows]
      properties:
        reason: {type: string}
        count: {type: integer}
        rows: {type: array, items: {type: integer}}
    Line:
      type: object
      required: [date, amount, description]
      properties:
        line: {type: integer}
        date: {$ref: "#/components/schemas/Day"}
        id_is_identity: {type: boolean}
        at: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Money"}
        gross: {$ref: "#/components/schemas/Figure"}
        fee: {$ref: "#/components/schemas/Figure"}
        balance_after: {$ref: "#/components/schemas/Figure"}
        description: {type: string}
        id: {type: string}
        operation_id: {type: string}
        end_to_end_id: {type: string}
        reference: {type: string}
        type: {type: string}
        status: {type: string}
    Failure:
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
        field: {type: string}
    ColumnChoice:
      type: object
      required: [missing, header_row, header, samples, found]
      properties:
        missing: {type: array, items: {type: string}}
        header_row: {type: integer}
        header: {type: array, items: {type: string}}
        samples: {type: array, items: {type: array, items: {type: string}}}
        found: {type: array, items: {$ref: "#/components/schemas/Column"}}
    Imported:
      type: object
      required: [decision, added, skipped, from, to, balances, unknown_wallet]
      properties:
        decision: {type: string}
        added: {type: integer}
        skipped: {type: integer}
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
        balances: {type: integer}
        cancelled: {type: integer}
        unknown_wallet: {type: boolean}
        file: {type: string}
        in: {$ref: "#/components/schemas/Money"}
        out: {$ref: "#/components/schemas/Money"}
        corrected: {type: integer, description: "Skipped lines that an earlier version misread"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        imports: {type: array, items: {$ref: "#/components/schemas/Imported"}, description: "Each import, where there are several files or wallets"}
        wallet: {$ref: "#/components/schemas/Wallet"}
        reading: {$ref: "#/components/schemas/Reading"}
    Warning:
      type: object
      required: [code, message, file]
      properties:
        code: {type: string}
        message: {type: string}
        file: {type: string}
    Reconciliation:
      type: object
      required: [position, stale, from, to, clean, matched, open_exceptions, unchecked_days, rules, coverage, unchecked, bridges, timing]
      properties:
        position: {$ref: "#/components/schemas/Position"}
        stale: {type: boolean}
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
        clean: {type: boolean}
        matched: {type: integer}
        open_exceptions: {type: integer}
        unchecked_days: {type: integer}
        rules: {type: array, items: {$ref: "#/components/schemas/RuleCount"}}
        coverage: {type: array, items: {$ref: "#/components/schemas/Coverage"}}
        unchecked: {type: array, items: {$ref: "#/components/schemas/UncheckedRun"}}
        bridges: {type: array, items: {$ref: "#/components/schemas/Bridge"}}
        timing: {$ref: "#/components/schemas/TimingList"}
    RuleCount:
      type: object
      required: [subject, rule, count]
      properties:
        subject: {type: string}
        rule: {type: string}
        count: {type: integer}
    Coverage:
      type: object
      required: [subject, from, to, by_balances]
      properties:
        subject: {type: string}
        wallet: {$ref: "#/components/schemas/Wallet"}
        account: {type: string}
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
        by_balances: {type: boolean}
    UncheckedRun:
      type: object
      required: [source, environment, wallet, from, to]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
    Bridge:
      type: object
      required: [source, environment, wallet, at, books, earlier, provider, unexplained, items]
      properties:
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        at: {$ref: "#/components/schemas/Instant"}
        books: {$ref: "#/components/schemas/Money"}
        earlier: {$ref: "#/components/schemas/Money"}
        provider: {$ref: "#/components/schemas/Figure"}
        unexplained: {$ref: "#/components/schemas/Figure"}
        items: {$ref: "#/components/schemas/OpenItemList"}
    OpenItem:
      type: object
      required: [kind, reference, since, amount]
      properties:
        kind: {type: string}
        exception: {type: string}
        reference: {type: string}
        since: {$ref: "#/components/schemas/Instant"}
        amount: {$ref: "#/components/schemas/Money"}
    OpenItemList:
      type: object
      required: [rows, total, page, pages]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/OpenItem"}}
        total: {type: integer}
        page: {type: integer}
        pages: {type: integer}
    TimingList:
      type: object
      required: [rows, total, page, pages]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/Timing"}}
        total: {type: integer}
        page: {type: integer}
        pages: {type: integer}
    Timing:
      type: object
      required: [kind, source, environment, wallet, amount, reference, since, lines, items]
      properties:
        kind: {type: string}
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        amount: {$ref: "#/components/schemas/Money"}
        reference: {type: string}
        since: {$ref: "#/components/schemas/Instant"}
        subject: {type: string}
        lines: {type: array, items: {$ref: "#/components/schemas/ImportedLine"}}
        items: {type: array, items: {$ref: "#/components/schemas/MatchItem"}}
    ExceptionList:
      type: object
      required: [rows, total, page, pages, kinds, stale]
      properties:
        rows: {type: array, items: {$ref: "#/components/schemas/Exception"}}
        total: {type: integer}
        page: {type: integer}
        pages: {type: integer}
        kinds: {type: array, items: {$ref: "#/components/schemas/KindCount"}}
        stale: {type: boolean}
    ExceptionDetail:
      type: object
      required: [id, kind, problem, what, advice, source, environment, wallet, amount, reference, since, detail, lines, items, accepted, can_adopt, can_match, candidates]
      properties:
        id: {type: string}
        kind: {type: string}
        problem: {type: string}
        what: {type: string}
        advice: {type: string}
        source: {type: string}
        environment: {$ref: "#/components/schemas/Environment"}
        wallet: {type: string}
        amount: {$ref: "#/components/schemas/Money"}
        reference: {type: string}
        since: {$ref: "#/components/schemas/Instant"}
        detail: {type: string}
        subject: {type: string}
        lines: {type: array, items: {$ref: "#/components/schemas/ImportedLine"}}
        items: {type: array, items: {$ref: "#/components/schemas/MatchItem"}}
        accepted: {type: boolean}
        can_adopt: {type: boolean}
        can_match: {type: boolean}
        candidates: {$ref: "#/components/schemas/Sides"}
        remedy: {$ref: "#/components/schemas/Remedy"}
    Remedy:
      type: object
      description: "What the advice says to do, with its dates and amounts"
      properties:
        import: {$ref: "#/components/schemas/Period"}
        undo: {type: array, items: {type: string}}
        opening: {$ref: "#/components/schemas/Opening"}
        correction: {$ref: "#/components/schemas/Correction"}
    Period:
      type: object
      required: [from, to]
      properties:
        from: {$ref: "#/components/schemas/Day"}
        to: {$ref: "#/components/schemas/Day"}
    Correction:
      type: object
      required: [wallet, amount, at]
      properties:
        wallet: {$ref: "#/components/schemas/Wallet"}
        amount: {$ref: "#/components/schemas/Money"}
        at: {$ref: "#/components/schemas/Instant"}
        against: {type: string}
        reference: {type: string}
    Sides:
      type: object
      required: [lines, items]
      properties:
        subject: {type: string}
        lines: {type: array, items: {$ref: "#/components/schemas/ImportedLine"}}
        items: {type: array, items: {$ref: "#/components/schemas/MatchItem"}}
    FeeList:
      type: object
      required: [schedules]
      properties:
        schedules: {type: array, items: {$ref: "#/components/schemas/Decision"}}
    Closing:
      type: object
      required: [month, exceptions, unchecked, closed]
      properties:
        month: {$ref: "#/components/schemas/Month"}
        refusal: {$ref: "#/components/schemas/Failure"}
        exceptions: {type: array, items: {$ref: "#/components/schemas/KindCount"}}
        unchecked: {type: array, items: {$ref: "#/components/schemas/UncheckedRun"}}
        closed: {type: array, items: {$ref: "#/components/schemas/DecisionRow"}}
