import json
import sys
import time

from pyspark.sql import SparkSession

spark = SparkSession.builder.config(map=json.loads(sys.argv[1])).getOrCreate()
row = spark.sql("SELECT id + 1 FROM range(10)").first()
print(json.dumps([row, time.time()]))
