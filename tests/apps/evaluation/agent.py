"""An agent with no model: it does what the instruction's first word says, through the MCP entry that it is given."""

import asyncio
import json
import os
import signal
import sys
import time
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters


async def write(text):
    entry = json.loads(Path(sys.argv[1]).read_text())["mcpServers"]["pillion"]
    async with Client(StdioServerParameters(**entry)) as client:
        await client.call_tool("set_value", {"app": "mousepad", "role": "text_area", "value": text})
        await client.call_tool("invoke_menu", {"app": "mousepad", "path": ["File", "Save"]})


match sys.stdin.read().strip().split(maxsplit=1):
    case ["write", text]:
        asyncio.run(write(text))
    case ["hang"]:
        time.sleep(600)
    case ["kill", "episode"]:
        os.kill(os.getppid(), signal.SIGKILL)
    case ["kill", name]:
        [process] = (child for child in psutil.Process().parent().children(recursive=True) if child.name() == name)
        process.kill()
