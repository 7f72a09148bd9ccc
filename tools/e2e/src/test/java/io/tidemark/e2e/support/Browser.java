package io.tidemark.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Interaction;
import org.openqa.selenium.interactions.PointerInput;
import org.openqa.selenium.interactions.Sequence;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium. */
public final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    public Browser() {
        Optional<File> chromium = find("chromium");
        Optional<File> chromedriver = find("chromedriver");
        assumeTrue(
                chromium.isPresent() && chromedriver.isPresent(),
                "Install chromium and chromium-driver, or set CHROMIUM and CHROMEDRIVER to those"
                        + " programs.");
        ChromeOptions options =
                new ChromeOptions()
                        .setBinary(chromium.get())
                        .addArguments(
                                "--headless",
                                "--disable-gpu",
                                "--disable-quic",
                                "--disable-background-networking",
                                "--disable-component-update",
                                "--disable-dev-shm-usage",
                                "--disable-sync",
                                "--hide-scrollbars");
        if (System.getProperty("user.name").equals("root")) {
            // It does not start as root otherwise.
            options.addArguments("--no-sandbox");
        }
        driver =
                new ChromeDriver(
                        new ChromeDriverService.Builder()
                                .usingDriverExecutable(chromedriver.get())
                                .build(),
                        options);
    }

    private static Optional<File> find(String program) {
        return Stream.concat(
                        Stream.ofNullable(System.getenv(program.toUpperCase(Locale.ROOT)))
                                .map(File::new),
                        Stream.of(System.getenv("PATH").split(File.pathSeparator))
                                .map(folder -> new File(folder, program)))
                .filter(File::canExecute)
                .findFirst();
    }

    public void open(String url) {
        driver.get("about:blank");
        var unused = complaints();
        driver.get(url);
    }

    public void back() {
        driver.navigate().back();
    }

    /** A desktop's window, with a mouse. */
    public void resize(int width, int height) {
        emulate(width, height, false);
    }

    /** A screen that is 390 px wide, with touch. */
    public void becomePhone(int height) {
        emulate(390, height, true);
    }

    private void emulate(int width, int height, boolean phone) {
        driver.executeCdpCommand("Emulation.setTouchEmulationEnabled", Map.of("enabled", phone));
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", phone));
    }

    /** The expression has the further values as {@code arguments}. */
    public Object evaluate(String expression, Object... arguments) {
        return driver.executeScript("return " + expression, arguments);
    }

    /** Waits until the visible matches have exactly these texts. */
    public void awaitTexts(String selector, String... expected) {
        Eventually.holds(() -> assertThat(texts(selector)).as(selector).containsExactly(expected));
    }

    /** Whether the first match is whole on the screen, and nothing covers or clips its middle. */
    public boolean isInView(String selector) {
        return Boolean.TRUE.equals(
                evaluate(
                        """
                        (e => {
                          const box = e.getBoundingClientRect();
                          return box.left >= 0 && box.top >= 0 && box.right <= visualViewport.width && box.bottom <= visualViewport.height
                            && e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
                        })(document.querySelector(arguments[0]))
                        """,
                        selector));
    }

    /** Selects the text of the first match. */
    public void select(String selector) {
        evaluate(
                """
                (text => getSelection().setBaseAndExtent(text, 0, text, text.length))(
                  document.createTreeWalker(document.querySelector(arguments[0]), NodeFilter.SHOW_TEXT).nextNode())
                """,
                selector);
    }

    public String selection() {
        return evaluate("getSelection().toString()").toString();
    }

    public boolean hasFocus(String selector) {
        return Boolean.TRUE.equals(
                evaluate("document.activeElement.matches(arguments[0])", selector));
    }

    /** Moves the mouse to that share of the element's width. */
    public void hover(String selector, double share) {
        PointerInput mouse = new PointerInput(PointerInput.Kind.MOUSE, "mouse");
        driver.perform(List.of(new Sequence(mouse, 0).addAction(move(mouse, selector, share))));
    }

    /** Drags between two shares of the element's width. */
    public void drag(PointerInput.Kind kind, String selector, double from, double to) {
        PointerInput pointer = new PointerInput(kind, kind.getWireName());
        driver.perform(
                List.of(
                        new Sequence(pointer, 0)
                                .addAction(move(pointer, selector, from))
                                .addAction(pointer.createPointerDown(0))
                                .addAction(move(pointer, selector, (from + to) / 2))
                                .addAction(move(pointer, selector, to))
                                .addAction(pointer.createPointerUp(0))));
    }

    private Interaction move(PointerInput pointer, String selector, double share) {
        WebElement element = driver.findElement(By.cssSelector(selector));
        int fromMiddle = (int) ((share - 0.5) * element.getRect().getWidth());
        return pointer.createPointerMove(
                Duration.ZERO, PointerInput.Origin.fromElement(element), fromMiddle, 0);
    }

    /** The text of each visible match, with single spaces. In one step, since the page redraws. */
    public List<String> texts(String selector) {
        List<?> found =
                (List<?>)
                        driver.executeScript(
                                "return [...document.querySelectorAll(arguments[0])].filter(e =>"
                                        + " e.checkVisibility()).map(e => e.innerText)",
                                selector);
        return found.stream().map(text -> text.toString().strip().replaceAll("\\s+", " ")).toList();
    }

    public void type(String selector, CharSequence... keys) {
        driver.findElement(By.cssSelector(selector)).sendKeys(keys);
    }

    public void click(String selector) {
        driver.findElement(By.cssSelector(selector)).click();
    }

    /** What the console has said since the last call. */
    public List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    /** Into tools/e2e/target/screenshots. */
    public void screenshot(String name) throws IOException {
        Files.write(
                Files.createDirectories(Project.HOME.resolve("tools/e2e/target/screenshots"))
                        .resolve(name + ".png"),
                driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
