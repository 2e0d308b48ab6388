"""For other people's tables, whose logs may name any host: programs that have left the network."""

from judges import Spark

from .lake import Lake, Settings


class OfflineLake(Lake):
    def command(self, *args: object, conf: Settings = None) -> list[str]:
        return ["unshare", "-rn", *super().command(*args, conf=conf)]


class OfflineSpark(Spark):
    """For judges.spark.private_server."""

    SERVER = "iceberg-offline"
