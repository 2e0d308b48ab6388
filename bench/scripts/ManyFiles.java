import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * Has Iceberg's own library write a table of many files: FOLDER SCHEMA TEMPLATE FILES_OF_EACH_COMMIT...
 *
 * <p>A data file is the template, a plain Parquet file of two rows, with other values in their place. That
 * works since Iceberg's bounds have the bytes of Parquet's values.
 */
public class ManyFiles {
  /** Hadoop would start a chmod for each file. */
  public static class Disk extends RawLocalFileSystem {
    @Override
    public void setPermission(org.apache.hadoop.fs.Path path, FsPermission permission) {}
  }

  private final Random random = new Random(1);
  private final Table table;
  private final byte[] template;
  private final Metrics metrics;
  private final Map<ByteBuffer, List<Integer>> places = new HashMap<>();
  private long nextId = 0;

  ManyFiles(Table table, Path file) throws IOException {
    this.table = table;
    template = Files.readAllBytes(file);
    metrics = ParquetUtil.fileMetrics(org.apache.iceberg.Files.localInput(file.toFile()), MetricsConfig.getDefault());
  }

  List<Integer> placesOf(ByteBuffer bound) {
    List<Integer> found = new ArrayList<>();
    for (int i = 0; i + bound.remaining() <= template.length; i++) {
      if (ByteBuffer.wrap(template, i, bound.remaining()).equals(bound)) found.add(i);
    }
    return found;
  }

  Object value(Types.NestedField column, int day, int row) {
    int number = 100_000 * (row + 1) + random.nextInt(100_000);
    return switch (column.type().typeId()) {
      case DATE -> day;
      case TIMESTAMP -> day * 86_400_000_000L + number * 250_000L;
      case STRING -> "value-" + number;
      case DOUBLE -> number / 100.0;
      default -> column.name().equals("id") ? nextId++ : (long) number;
    };
  }

  DataFile write(Path folder, int day) throws IOException {
    byte[] bytes = template.clone();
    List<Map<Integer, ByteBuffer>> bounds = List.of(new HashMap<>(), new HashMap<>());
    Map<Integer, Long> nans = new HashMap<>();
    for (Types.NestedField column : table.schema().columns()) {
      if (column.type().equals(Types.DoubleType.get())) nans.put(column.fieldId(), 0L);
      for (int row = 0; row < 2; row++) {
        ByteBuffer old = (row == 0 ? metrics.lowerBounds() : metrics.upperBounds()).get(column.fieldId());
        ByteBuffer value = Conversions.toByteBuffer(column.type(), value(column, day, row));
        for (int place : places.computeIfAbsent(old, this::placesOf)) value.get(0, bytes, place, old.remaining());
        bounds.get(row).put(column.fieldId(), value);
      }
    }
    Path file = Files.write(folder.resolve(new UUID(random.nextLong(), random.nextLong()) + ".parquet"), bytes);
    return DataFiles.builder(table.spec())
        .withPath(file.toString())
        .withPartitionPath(folder.getFileName().toString())
        .withFileSizeInBytes(bytes.length)
        .withSplitOffsets(List.of(4L))
        .withMetrics(new Metrics(2L, metrics.columnSizes(), metrics.valueCounts(), metrics.nullValueCounts(), nans,
            bounds.get(0), bounds.get(1)))
        .build();
  }

  public static void main(String[] arguments) throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.setClass("fs.file.impl", Disk.class, org.apache.hadoop.fs.FileSystem.class);
    hadoop.setClassLoader(Disk.class.getClassLoader());
    Schema schema = SchemaParser.fromJson(arguments[1]);
    Table table = new HadoopTables(hadoop).create(schema, PartitionSpec.builderFor(schema).identity("day").build(), arguments[0]);
    ManyFiles writer = new ManyFiles(table, Path.of(arguments[2]));
    for (int commit = 0; commit < arguments.length - 3; commit++) {
      int day = 18_000 + commit;
      Path folder = Files.createDirectories(Path.of(arguments[0], "data", "day=" + java.time.LocalDate.ofEpochDay(day)));
      AppendFiles append = table.newFastAppend();
      for (int i = Integer.parseInt(arguments[3 + commit]); i > 0; i--) append.appendFile(writer.write(folder, day));
      append.commit();
    }
  }
}
