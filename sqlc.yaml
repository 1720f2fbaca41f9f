version: "2"
sql:
  - engine: postgresql
    schema: [migrations, internal/db/river_job.sql]
    queries: internal/db/queries
    gen:
      go:
        package: db
        out: internal/db
        sql_package: pgx/v5
        output_db_file_name: dbtx.sql.go
        output_models_file_name: models.sql.go
        emit_pointers_for_null_types: true
        emit_json_tags: true # some rows are part of steps' results
        omit_unused_structs: true
        query_parameter_limit: 3
        initialisms: [id, url, sha, usd, pr, ci, ttl, ids]
        rename: {ids: IDs}
        overrides:
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: timestamptz, nullable: true, go_type: {type: time.Time, pointer: true}}
          - {db_type: pg_catalog.timestamptz, go_type: time.Time}
          - {db_type: pg_catalog.interval, go_type: time.Duration}
          - {db_type: interval, go_type: time.Duration}
          - {db_type: pg_catalog.int4, go_type: int}
          - {db_type: integer, go_type: int}
          - {db_type: int, go_type: int}
          - {db_type: json, go_type: encoding/json.RawMessage}
          - {db_type: pg_catalog.json, go_type: encoding/json.RawMessage}
          - {column: "*items.kind", go_type: github.com/atelier-works/factory/internal/work.Kind}
          - {column: "*.agent", go_type: github.com/atelier-works/factory/internal/work.Agent}
          - {column: "nominations.kind", go_type: github.com/atelier-works/factory/internal/work.Kind}
          - {column: "*items.*status", go_type: github.com/atelier-works/factory/internal/work.Status}
          - {column: "work_item_events.*_status", go_type: github.com/atelier-works/factory/internal/work.Status}
          - {column: "item_*.verdict", go_type: {import: github.com/atelier-works/factory/internal/work, type: Verdict, pointer: true}}
          - {column: item_blockages.blockage, go_type: {import: github.com/atelier-works/factory/internal/work, type: Blockage, pointer: true}}
          - {column: item_courses.course, go_type: github.com/atelier-works/factory/internal/workflow.Course}
          - {column: pull_descriptions.description, go_type: github.com/atelier-works/factory/internal/work.Description}
          - {column: pull_requests.readiness, go_type: github.com/atelier-works/factory/internal/work.Readiness}
          - {column: item_standings.standing, go_type: {import: github.com/atelier-works/factory/internal/work, type: Standing, pointer: true}}
          - {column: check_results.failure, go_type: {import: github.com/atelier-works/factory/internal/work, type: Failure, pointer: true}}
          - {column: approval_requests.kind, go_type: github.com/atelier-works/factory/internal/work.RequestKind}
          - {column: approval_requests.status, go_type: github.com/atelier-works/factory/internal/work.RequestStatus}
          - {column: approval_requests.edited_draft, go_type: {import: github.com/atelier-works/factory/internal/work, type: Draft, pointer: true}}
          - {column: work_items.dismissal, go_type: {import: github.com/atelier-works/factory/internal/work, type: Reason, pointer: true}}
