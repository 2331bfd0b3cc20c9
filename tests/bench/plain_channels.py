"""The baseline for fan-out: Channels as its tutorial has it, with a group and a frame for each token."""

import asyncio
import time

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings

settings.configure(
    CHANNEL_LAYERS={
        "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 10_000}}
    }
)
TOKENS, PACE = 400, 100


class Watcher(AsyncWebsocketConsumer):
    async def connect(self):
        await self.channel_layer.group_add("debate", self.channel_name)
        await self.accept()

    async def receive(self, text_data):
        self.model = asyncio.create_task(self.stream())

    async def stream(self):
        started = time.time()
        for number in range(TOKENS):
            due = started + number / PACE
            await asyncio.sleep(due - time.time())
            await self.channel_layer.group_send("debate", {"type": "token", "text": f"@{number}:{due:.3f} "})

    async def token(self, event):
        await self.send(event["text"])


application = Watcher.as_asgi()
