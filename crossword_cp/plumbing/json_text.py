"""JSON, with errors that name the line."""

import json
import re
from typing import Any

from crossword_cp.model.errors import InputError


def parse_json(text: str) -> Any:
    try:
        data = json.loads(text)
        if re.search(r"\\u[dD][89a-fA-F]", text):
            json.dumps(data, ensure_ascii=False).encode()  # half a surrogate pair cannot be written
    except json.JSONDecodeError as error:
        raise InputError(f"this is not valid JSON: {error.msg}", line=error.lineno) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"this is not valid JSON: {error}") from None
    return data
