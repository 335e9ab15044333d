"""A scoring server that speaks the protocol of `mlflow models serve`, with less overhead."""

import json
from io import BytesIO

import pandas as pd
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from assay.errors import AssayError
from assay.model.model import Model
from assay.model.scored import Extras
from assay.storage.files import as_json
from assay.tables.formats.layout import RawTable
from assay.tables.formats.reading import TableFile
from assay.tables.linking.scoring import NewSources

MAX_BYTES = 100 * 2**20
NAME = "The request"


def scoring_app(model: Model, audit: float | None = None) -> FastAPI:
    # FastAPI's own documentation pages load scripts from the internet.
    app = FastAPI(openapi_url=None)

    @app.get("/ping")
    @app.get("/health")
    def health() -> Response:
        return Response("\n")

    @app.get("/")
    @app.get("/schema")
    def schema() -> JSONResponse:
        return JSONResponse(model.schema.contract())

    @app.post("/invocations")
    async def invocations(request: Request) -> Response:
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > MAX_BYTES:
                return _refusal(f"{NAME} is over {MAX_BYTES:,} bytes. Use `assay predict`.", 413)
        is_csv = request.headers.get("content-type", "").startswith("text/csv")
        try:
            return await run_in_threadpool(_answer, model, bytes(body), is_csv, audit)
        except AssayError as error:
            return _refusal(str(error), 400)

    return app


def _refusal(message: str, status: int) -> Response:
    return JSONResponse({"error_code": "BAD_REQUEST", "message": message}, status)


def _answer(model: Model, body: bytes, is_csv: bool, audit: float | None) -> Response:
    if is_csv:
        sources, explain = NewSources(model.read(TableFile(BytesIO(body), NAME))), False
    else:
        sources, explain = _parse(body)
    scored = model.score_tables(sources, Extras(explain, audit), is_text=is_csv)
    predictions, notes = scored.table, scored.all_notes
    names, rows = predictions.columns.tolist(), predictions.to_numpy(object, na_value=None).tolist()
    answer = {"predictions": [dict(zip(names, row, strict=True)) for row in rows]}
    content = as_json(answer | {"notes": notes} if notes else answer)
    return Response(content, media_type="application/json")


def _parse(body: bytes) -> tuple[NewSources, bool]:
    try:
        request = json.loads(body)
        table, curves = _table(request, NAME), request.get("curves")
        joins = [_table(each, "The joined table") for each in request.get("join", [])]
        if curves is not None:
            curves = _table(curves, "The table of curves")
        explain = bool(request.get("params", {}).get("explain"))
    except AssayError:
        raise
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise AssayError(
            f'{NAME} must be CSV with Content-Type: text/csv, or JSON with "dataframe_records" or '
            f'"dataframe_split", and any "curves" and list of "join" tables in that form: {error}.'
        ) from None
    return NewSources(table, joins, curves), explain


def _table(given: object, name: str) -> RawTable:
    match given:
        case {"dataframe_split": {"columns": list(columns), "data": list(rows)}}:
            frame = pd.DataFrame(rows, columns=columns, dtype=object)
        case (
            {"dataframe_records": list(rows)}
            | {"instances": list(rows)}
            | {"inputs": list(rows)}
            | list(rows)
        ):
            frame = pd.DataFrame([dict(row) for row in rows], dtype=object)
        case _:
            raise ValueError("it has neither a list of records nor columns with data")
    return RawTable.of(frame, name)
