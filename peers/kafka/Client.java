import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/** Kafka's own clients behind a pipe: one JSON request a line, and one answer. Bytes travel as Latin-1 text. */
public class Client {
  static final ObjectMapper JSON = new ObjectMapper();
  static String servers;
  static Admin admin;
  static KafkaProducer<byte[], byte[]> transactional;

  public static void main(String[] args) throws Exception {
    servers = args[0];
    admin = Admin.create(settings(Map.of("default.api.timeout.ms", 180_000)));
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      Object answer;
      try {
        answer = Collections.singletonMap("result", run(JSON.readTree(line)));
      } catch (Exception failure) {
        answer = Map.of("error", failure.toString());
      }
      System.out.write(JSON.writeValueAsBytes(answer));
      System.out.println();
    }
    Runtime.getRuntime().halt(0);
  }

  static Map<String, Object> settings(Map<String, Object> more) {
    var all = new HashMap<String, Object>(more);
    all.putAll(Map.of("bootstrap.servers", servers, "retry.backoff.ms", 20, "retry.backoff.max.ms", 100));
    return all;
  }

  static Object run(JsonNode request) throws Exception {
    String topic = request.path("topic").asText();
    int partitions = request.path("partitions").asInt(1);
    switch (request.get("do").asText()) {
      case "ping" -> admin.describeCluster().nodes().get();
      case "create" -> admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
      case "grow" -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
      case "drop" -> admin.deleteTopics(List.of(topic)).all().get();
      case "trim" -> {
        var before = RecordsToDelete.beforeOffset(request.get("offset").asLong());
        admin.deleteRecords(Map.of(new TopicPartition(topic, 0), before)).all().get();
      }
      case "offsets" -> {
        var offsets = new TreeMap<String, Long>();
        admin.listConsumerGroupOffsets(request.get("group").asText()).partitionsToOffsetAndMetadata().get()
            .forEach((partition, committed) -> offsets.put(partition.toString(), committed.offset()));
        return offsets;
      }
      case "produce" -> {
        try (var producer = producer(Map.of("compression.type", request.path("codec").asText("none")))) {
          return send(producer, topic, request.get("records"));
        }
      }
      case "begin" -> {
        if (transactional == null) {
          transactional = producer(Map.of("transactional.id", "java"));
          transactional.initTransactions();
        }
        transactional.beginTransaction();
        return send(transactional, topic, request.get("records"));
      }
      case "commit" -> transactional.commitTransaction();
      case "abort" -> transactional.abortTransaction();
      case "consume" -> {
        return consume(topic);
      }
      default -> throw new IllegalArgumentException(request.toString());
    }
    return null;
  }

  static KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
    var all = settings(more);
    all.putAll(Map.of("batch.size", 200_000, "linger.ms", 1000, "max.in.flight.requests.per.connection", 1));
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Gives the partition that each record went to. */
  static List<Integer> send(Producer<byte[], byte[]> producer, String topic, JsonNode records) throws Exception {
    var sent = new ArrayList<Future<RecordMetadata>>();
    for (JsonNode given : records) {
      var record = new ProducerRecord<>(
          topic,
          given.has("partition") ? Integer.valueOf(given.get("partition").asInt()) : null,
          given.has("timestamp") ? Long.valueOf(given.get("timestamp").asLong()) : null,
          bytes(given.path("key")),
          bytes(given.path("value")));
      for (JsonNode header : given.path("headers")) record.headers().add(header.get(0).asText(), bytes(header.get(1)));
      sent.add(producer.send(record));
    }
    producer.flush();
    var partitions = new ArrayList<Integer>();
    for (var future : sent) partitions.add(future.get().partition());
    return partitions;
  }

  /** All committed records, once no transaction is open. */
  static List<Object> consume(String topic) {
    var settings = settings(Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", 10));
    try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      var found = new ArrayList<Object>();
      for (int i = 0, count = consumer.partitionsFor(topic).size(); i < count; i++) {
        var partition = new TopicPartition(topic, i);
        long end = endOf(partition);
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        while (consumer.position(partition) < end) {
          for (var record : consumer.poll(Duration.ofMillis(20))) found.add(describe(record));
        }
      }
      return found;
    }
  }

  static long endOf(TopicPartition partition) {
    var latest = admin.listOffsets(Map.of(partition, OffsetSpec.latest())).partitionResult(partition);
    return latest.toCompletionStage().toCompletableFuture().join().offset();
  }

  static Object describe(ConsumerRecord<byte[], byte[]> record) {
    var headers = new ArrayList<Object>();
    for (var header : record.headers()) headers.add(Arrays.asList(header.key(), text(header.value())));
    var described = new HashMap<String, Object>(
        Map.of("partition", record.partition(), "timestamp", record.timestamp(), "headers", headers));
    described.put("key", text(record.key()));
    described.put("value", text(record.value()));
    return described;
  }

  static byte[] bytes(JsonNode text) {
    return text.isTextual() ? text.asText().getBytes(StandardCharsets.ISO_8859_1) : null;
  }

  static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, StandardCharsets.ISO_8859_1);
  }
}
