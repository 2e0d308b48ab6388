import json
import time

import sandur

row = sandur.spark().sql("SELECT id + 1 FROM range(10)").first()
print(json.dumps([row, time.time()]))
