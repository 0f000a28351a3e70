"""The three model APIs, as far as the hosts need them: how to read a tool's result, and how to stream a reply.

A reply is one call, as its name and arguments, or None for the closing words.
"""

import json

CLOSING_WORDS = "That was all."


def text_of(value):
    """Every text in a message's content."""
    return value if isinstance(value, str) else "\n".join(part.get("text", "") for part in value)


class Anthropic:
    @staticmethod
    def results(request):
        contents = [message["content"] for message in request["messages"] if isinstance(message["content"], list)]
        return [text_of(part["content"]) for content in contents for part in content if part["type"] == "tool_result"]

    @staticmethod
    def events(call, call_id):
        if call:
            block = {"type": "tool_use", "id": f"toolu_{call_id}", "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": CLOSING_WORDS}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{call_id}", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]


class Gemini:
    @staticmethod
    def results(request):
        parts = [part for content in request["contents"] for part in content["parts"] if "functionResponse" in part]
        return ["\n".join(map(str, part["functionResponse"]["response"].values())) for part in parts]

    @staticmethod
    def events(call, call_id):
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": CLOSING_WORDS}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Responses:
    @staticmethod
    def results(request):
        return [text_of(item["output"]) for item in request["input"] if item.get("type") == "custom_tool_call_output"]

    @staticmethod
    def events(call, call_id):
        if call:
            item = {"type": "custom_tool_call", "call_id": f"call_{call_id}", "name": call[0], "input": call[1]}
        else:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": CLOSING_WORDS}]}
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{call_id}"}},
        ]
