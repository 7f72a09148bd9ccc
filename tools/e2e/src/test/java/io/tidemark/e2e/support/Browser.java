package io.tidemark.e2e.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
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

    public void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    public Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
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
