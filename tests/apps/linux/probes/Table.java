import javax.swing.*;

/** A table that prints each value that its model takes. */
public class Table {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            JTable table = new JTable(new String[][] {{"Bolt"}, {"Nut"}}, new String[] {"Part"});
            table.getModel().addTableModelListener(change -> System.out.println(table.getValueAt(change.getFirstRow(), 0)));
            JFrame frame = new JFrame("Parts");
            frame.add(new JScrollPane(table));
            frame.pack();
            frame.setVisible(true);
        });
    }
}
