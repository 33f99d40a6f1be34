import java.awt.Color;
import java.awt.event.*;
import java.util.stream.IntStream;
import javax.swing.*;
import javax.swing.event.*;
import javax.swing.text.JTextComponent;

/** The probe app in Swing. The places are those of common.py. */
public class Probe {
    static final JPanel fixed = new JPanel(null);

    static void say(String what, Object json) {
        System.out.println("[\"" + what + "\", " + json + "]");
    }

    static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        text.chars().forEach(unit -> json.append(String.format("\\u%04x", unit)));
        return json + "\"";
    }

    static <T extends JComponent> T put(String name, T widget, boolean scrolls, int x, int y, int width, int height) {
        widget.getAccessibleContext().setAccessibleName(name);
        fixed.add(scrolls ? new JScrollPane(widget) : widget).setBounds(x, y, width, height);
        return widget;
    }

    static void report(String what, JTextComponent field) {
        field.getDocument().addDocumentListener(new DocumentListener() {
            public void insertUpdate(DocumentEvent event) { say(what, quoted(field.getText())); }
            public void removeUpdate(DocumentEvent event) { insertUpdate(event); }
            public void changedUpdate(DocumentEvent event) {}
        });
    }

    static void build(String title) {
        JFrame window = new JFrame(title);
        JPopupMenu context = new JPopupMenu();
        context.add("Mark").addActionListener(event -> say("context", null));
        JPanel pad = put("Pad", new JPanel(), false, 20, 20, 200, 120);
        pad.setBackground(Color.MAGENTA);
        MouseAdapter mouse = new MouseAdapter() {
            MouseEvent start;
            public void mousePressed(MouseEvent event) {
                start = event;
                say("press", String.format("{\"button\": %d, \"ctrl\": %b, \"at\": [%d, %d]}",
                    event.getButton(), event.isControlDown(), event.getX(), event.getY()));
                if (event.getClickCount() == 2) say("double", null);
                if (event.getButton() == 3) context.show(pad, event.getX(), event.getY());
            }
            public void mouseReleased(MouseEvent event) {
                int dx = event.getX() - start.getX(), dy = event.getY() - start.getY();
                if (Math.abs(dx) > 10) say("drag", "[" + dx + ", " + dy + "]");
            }
            public void mouseMoved(MouseEvent event) { say("hover", "[" + event.getX() + ", " + event.getY() + "]"); }
        };
        pad.addMouseListener(mouse);
        pad.addMouseMotionListener(mouse);
        put("Count", new JButton("Count"), false, 240, 20, 100, 34).addActionListener(event -> say("count", null));
        put("Present", new JButton("Present"), false, 20, 335, 110, 34).addActionListener(event -> {
            say("present", null);
            window.toFront();
        });
        JCheckBox subscribe = put("Subscribe", new JCheckBox("Subscribe"), false, 360, 20, 120, 34);
        subscribe.addItemListener(event -> say("subscribed", subscribe.isSelected()));
        report("name", put("Name", new JTextField(), false, 300, 64, 280, 34));
        report("notes", put("Notes", new JTextArea(), true, 20, 200, 260, 120));
        put("Password", new JPasswordField("hunter2"), false, 20, 380, 200, 34);
        JComboBox<String> colour = put("Colour", new JComboBox<>(new String[] {"Red", "Green", "Blue"}), false, 300, 108, 140, 34);
        JLabel label = new JLabel("Colour:");
        label.setLabelFor(colour);
        fixed.add(label).setBounds(240, 108, 56, 34);
        colour.addActionListener(event -> say("colour", quoted((String) colour.getSelectedItem())));
        JSlider volume = put("Volume", new JSlider(0, 100, 0), false, 300, 150, 200, 34);
        volume.addChangeListener(event -> say("volume", volume.getValue()));
        String[] titles = IntStream.rangeClosed(1, 200).mapToObj(number -> "Row " + number).toArray(String[]::new);
        JList<String> rows = put("Rows", new JList<>(titles), true, 300, 200, 280, 200);
        rows.addListSelectionListener(event -> say("row", quoted(rows.getSelectedValue())));
        JViewport view = (JViewport) rows.getParent();
        view.addChangeListener(event -> say("scrolled", view.getViewPosition().y));
        JMenuBar bar = new JMenuBar();
        bar.add(new JMenu("Actions")).add("Mark").addActionListener(event -> say("menu", null));
        fixed.registerKeyboardAction(
            event -> say("shortcut", null), KeyStroke.getKeyStroke("ctrl J"), JComponent.WHEN_IN_FOCUSED_WINDOW);
        window.setJMenuBar(bar);
        window.setContentPane(fixed);
        window.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
        window.setSize(620, 500);
        window.setVisible(true);
    }

    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> build(arguments[0]));
    }
}
