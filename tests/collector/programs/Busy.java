import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Compiled code, garbage collection, and the JVM's own use of SIGSEGV for null checks. */
public class Busy {
    static long churn(int seed) {
        long sum = 0;
        for (int round = 0; round < 150; round++) {
            List<String> words = new ArrayList<>();
            for (int i = 0; i < 20000; i++) words.add(i % 5000 == seed ? null : Integer.toString(i * round));
            for (String word : words) {
                try {
                    sum += word.hashCode();
                } catch (NullPointerException expected) {
                    sum++;
                }
            }
        }
        return sum;
    }

    public static void main(String[] arguments) {
        System.out.println(IntStream.range(0, 4).parallel().mapToLong(Busy::churn).sum());
    }
}
