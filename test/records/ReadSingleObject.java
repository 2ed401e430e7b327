import java.io.File;
import java.util.HexFormat;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.message.BinaryMessageDecoder;

/** Takes a schema file and values in hex, and prints each value as JSON. */
public class ReadSingleObject {
  public static void main(String[] args) throws Exception {
    var decoder = new BinaryMessageDecoder<Object>(GenericData.get(), new Schema.Parser().parse(new File(args[0])));
    for (int i = 1; i < args.length; i++) System.out.println(decoder.decode(HexFormat.of().parseHex(args[i])));
  }
}
